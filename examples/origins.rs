//! Request origins (Jackson, CACM 2019): a server that checks each request's origin can still be
//! attacked, through a redirect. With `--dot` it prints the attack for Graphviz.

use relfind::picture::Picture;
use relfind::signature::{Error, Growth, Model, Set, lone, one, set};
use relfind::{Expr, Formula, Instance, Outcome, Relation, Variable};

/// The most endpoints, and the most events, that are tried.
const LARGEST_SCOPE: usize = 6;

struct Web {
    model: Model,
    server: Relation,
    client: Relation,
    request: Relation,
    to: Relation,
    from: Relation,
    origin: Relation,
    response: Relation,
    embeds: Relation,
    causes: Relation,
    /// The claim's variables, by which a counterexample names the victim and the attacker.
    good: Variable,
    bad: Variable,
}

impl Web {
    /// Everything but the fact that rules out cycles.
    fn draft() -> Self {
        let mut model = Model::new();
        let endpoint = model.set(Set::new_abstract("Endpoint"));
        let [server, client] = ["Server", "Client"].map(|name| model.set(Set::new(name).extends(&endpoint)));
        let event = model.set(Set::new_abstract("Event"));
        let [request, reply] = ["Request", "Response"].map(|name| model.set(Set::new(name).extends(&event)));
        let redirect = model.set(Set::new("Redirect").extends(&reply));
        let [from, to, origin] = ["from", "to", "origin"].map(|name| model.field(name, &event, one(&endpoint)));
        let response = model.field("response", one(&request), lone(&reply));
        let embeds = model.field("embeds", &reply, set(&request));
        let causes = model.field("causes", &server, set(&event));

        model.fact("requests go to servers", request.join(&from).is_in(&client) & request.join(&to).is_in(&server));
        model.fact("responses go to clients", reply.join(&from).is_in(&server) & reply.join(&to).is_in(&client));
        model.fact(
            "a response goes back the way that its request came",
            reply.forall(|r| {
                let asked = response.join(r);
                r.join(&from).equals(asked.join(&to)) & r.join(&to).equals(asked.join(&from))
            }),
        );
        model.fact(
            "a server causes what it sends, and what that embeds",
            server.forall(|s| s.join(&causes).equals(from.join(s) + s.join(&causes).join(&embeds))),
        );
        model.fact(
            "a response's origin is its sender, unless it redirects, and passes to what it embeds",
            reply.forall(|r| {
                let source = r.is_in(&redirect).then_expr(response.join(r).join(&origin), r.join(&from));
                r.join(&origin).equals(&source) & r.join(&embeds).join(&origin).is_in(&source)
            }),
        );
        model.fact(
            "any other request's origin is its sender",
            (&request - reply.join(&embeds)).forall(|r| r.join(&origin).equals(r.join(&from))),
        );
        let (good, bad) = (Variable::unary("good"), Variable::unary("bad"));
        Self { model, server, client, request, to, from, origin, response, embeds, causes, good, bad }
    }

    fn new() -> Self {
        let mut web = Self::draft();
        web.model.fact("no request leads to itself", web.leads_to().acyclic());
        web
    }

    /// Relates a request to those that its response embeds.
    fn leads_to(&self) -> Expr {
        self.response.join(&self.embeds)
    }

    fn requests_to(&self, server: &Expr) -> Expr {
        self.request.intersection(self.to.join(server))
    }

    /// `good` enforces origins, no client turns to `bad` of itself, and yet `bad` causes a request to `good`.
    fn attack(&self) -> Formula {
        let Self { good, bad, origin, .. } = self;
        self.requests_to(good).forall(|r| r.join(origin).is_in(good + r.join(&self.from)))
            & self.requests_to(bad).join(origin).intersection(&self.client).no()
            & self.requests_to(good).intersection(bad.join(&self.causes)).some()
    }

    fn smallest_attack(&self) -> Result<Growth, Error> {
        let servers = [self.good.one_of(&self.server), self.bad.one_of(&self.server)];
        self.model.check_growing(!Formula::exists(servers, self.attack()), 1..=LARGEST_SCOPE)
    }

    /// The chain of events as arrows, and the endpoints of each event as labels.
    fn picture(&self, attack: &Instance) -> relfind::Result<Picture> {
        // Atoms are named after these two sets, so showing them adds nothing.
        let shown = attack.retaining(|relation| !["Endpoint", "Event"].contains(&relation.name()));
        Picture::new(&shown).label(&self.from)?.label(&self.to)?.label(&self.origin)
    }
}

fn main() -> Result<(), Error> {
    if std::env::args().any(|argument| argument == "--dot") {
        let web = Web::new();
        if let Some(attack) = web.smallest_attack()?.outcome.decided()? {
            print!("{}", web.picture(&attack)?.dot());
        }
        return Ok(());
    }
    for (title, web) in [("If a request may lead to itself", Web::draft()), ("If none does", Web::new())] {
        let Growth { outcome, scope } = web.smallest_attack()?;
        match outcome {
            Outcome::Sat(instance) => println!("{title}, there is an attack at scope {scope}:\n{instance}\n"),
            Outcome::Unsat => println!("{title}, there is no attack up to scope {scope}.\n"),
            Outcome::Stopped(reason) => println!("{title}, the search at scope {scope} ended: {reason}.\n"),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use relfind::Evaluator;

    use super::*;

    /// The smallest scope with an attack, and that attack with both witnesses bound.
    fn attack_on(web: &Web) -> Result<(usize, Evaluator), Error> {
        let Growth { outcome, scope } = web.smallest_attack()?;
        let instance = outcome.decided()?.expect("an attack");
        let mut evaluator = Evaluator::new(&instance);
        for server in [&web.good, &web.bad] {
            evaluator.bind(server, instance.witness(server).expect("a witness"))?;
        }
        assert!(evaluator.holds(&web.attack())?);
        Ok((scope.overall(), evaluator))
    }

    #[test]
    fn a_redirect_carries_the_good_servers_origin_back_to_it() -> Result<(), Error> {
        let web = Web::new();
        let (scope, attack) = attack_on(&web)?;
        assert_eq!((scope, attack.tuples(&web.request)?.len(), attack.tuples(&web.response)?.len()), (5, 3, 2));
        let (to_good, to_bad) = (web.requests_to(&web.good), web.requests_to(&web.bad));
        let detour = to_good.join(web.leads_to()).intersection(to_bad).join(web.leads_to());
        assert!(attack.holds(&(detour.intersection(to_good).some() & !web.good.equals(&web.bad)))?);
        Ok(())
    }

    #[test]
    fn without_the_fact_a_request_is_embedded_in_its_own_response() -> Result<(), Error> {
        let web = Web::draft();
        let (scope, attack) = attack_on(&web)?;
        assert_eq!(scope, 2);
        assert!(attack.holds(&web.leads_to().intersection(Expr::iden()).some())?);
        Ok(())
    }
}
