//! A packet for the solver to find, and the formulas that say what rules do with it.
//!
//! Rules tell values apart only where one of their spans starts or ends, so those cuts are the atoms,
//! and a packet is the set of cuts that its fields reach. A span then costs two tuples however wide it
//! is, and a question grows with its rules and not with the 2^32 addresses.

use relfind::{Bounds, Expr, Formula, Relation, Result, Search, Solver, Universe};

use crate::rule::{Action, FIELDS, Packet, Rule, Span, Traffic, relevant};

/// What to show in a field that the rules leave open: a browser on its way to a web server.
const TYPICAL: Packet =
    Packet([6, u32::from_be_bytes([198, 18, 0, 1]), 49152, u32::from_be_bytes([198, 19, 0, 1]), 443]);

/// Parts the values of a field that are less than `value` from those that reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Cut {
    field: usize,
    value: u32,
}

/// The cuts that `span` makes strictly inside `outer`: at its start, and just past its end.
fn cuts_of(field: usize, span: Span, outer: Span) -> [Option<Cut>; 2] {
    [
        (span.first > outer.first).then_some(Cut { field, value: span.first }),
        (span.last < outer.last).then(|| Cut { field, value: span.last + 1 }),
    ]
}

/// Some packet of a given traffic. Its formulas take only the rules that it was made for.
pub struct UnknownPacket {
    traffic: Traffic,
    /// Ascending.
    cuts: Vec<Cut>,
    reached: Relation,
    pub search: Search,
}

impl UnknownPacket {
    /// Each of `rules` must overlap `traffic`.
    pub fn within<'r>(traffic: &Traffic, rules: impl IntoIterator<Item = &'r &'r Rule>) -> Result<Self> {
        let starts: [Cut; FIELDS] = std::array::from_fn(|field| Cut { field, value: traffic.0[field].first });
        let mut cuts = starts.to_vec();
        for rule in rules {
            cuts.extend((0..FIELDS).flat_map(|at| cuts_of(at, rule.traffic.0[at], traffic.0[at])).flatten());
        }
        cuts.sort_unstable();
        cuts.dedup();

        let universe = Universe::new(cuts.iter().copied())?;
        let neighbours = cuts.windows(2).filter(|pair| pair[0].field == pair[1].field);
        let (reached, next) = (Relation::unary("reached"), Relation::binary("next"));
        let mut bounds = Bounds::new(&universe);
        bounds.between(&reached, universe.set(starts)?, universe.all(1)?)?;
        bounds.exactly(&next, universe.pairs(neighbours.map(|pair| (pair[0], pair[1])))?)?;

        // The cuts are in order, so there is no symmetry to look for.
        let mut search = Solver::new().symmetry_breaking(false).search(&bounds);
        search.add(next.join(&reached).is_in(&reached))?;
        Ok(Self { traffic: *traffic, cuts, reached, search })
    }

    pub fn matches(&self, rule: &Rule) -> Formula {
        let reaches = |cut| Expr::atom(cut).is_in(&self.reached);
        Formula::all((0..FIELDS).flat_map(|field| {
            let [start, end] = cuts_of(field, rule.traffic.0[field], self.traffic.0[field]);
            start.map(reaches).into_iter().chain(end.map(|end| !reaches(end)))
        }))
    }

    pub fn is_allowed_by(&self, rules: &[&Rule]) -> Formula {
        allows(rules.iter().map(|rule| (rule.action, self.matches(rule))))
    }

    /// A packet of which `claim` is true.
    pub fn such_that(&mut self, claim: Formula) -> Result<Option<Packet>> {
        self.search.add(claim)?;
        let Some(instance) = self.search.solve()?.decided()? else { return Ok(None) };
        let reached = instance.tuples(&self.reached)?;

        let mut alike = self.traffic.0;
        for &cut in &self.cuts {
            let span = &mut alike[cut.field];
            if reached.contains([cut]) {
                span.first = cut.value;
            } else {
                span.last = span.last.min(cut.value - 1);
            }
        }
        let shown = |span: Span, typical| if span.contains(typical) { typical } else { span.first };
        Ok(Some(Packet(std::array::from_fn(|field| shown(alike[field], TYPICAL.0[field])))))
    }
}

/// That the first of `rules` to apply allows. Each comes with the formula that says whether it applies.
pub fn allows(rules: impl DoubleEndedIterator<Item = (Action, Formula)>) -> Formula {
    rules.rfold(false.into(), |later: Formula, (action, applies)| match action {
        Action::Allow => applies | later,
        Action::Deny => !applies & later,
    })
}

/// A packet of the traffic of `wish` that `rules` decide otherwise than it says.
pub fn violation<'r>(rules: impl IntoIterator<Item = &'r Rule>, wish: &Rule) -> Result<Option<Packet>> {
    let rules = relevant(rules, &wish.traffic);
    let mut packet = UnknownPacket::within(&wish.traffic, &rules)?;
    let allowed = packet.is_allowed_by(&rules);
    packet.such_that(allowed.iff(wish.action == Action::Deny))
}
