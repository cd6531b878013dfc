//! Services on hosts, with capacities and budgets.

use relfind::{Bounds, Formula, IntExpr, Relation, Result, Universe};

use crate::common::Random;

pub struct Placement {
    pub bounds: Bounds,
    /// Each service is on one host, and no host has more than it can take of either resource.
    pub fits: Formula,
    /// The total price of the pairs of a service and its host.
    pub cost: IntExpr,
    /// The total price of the hosts in use.
    pub rent: IntExpr,
}

/// A host for each five `services`. Together they can take this `percent` of what the services need.
pub fn placement(services: usize, percent: usize, seed: u64) -> Result<Placement> {
    const VALUES: usize = 1000;
    let (mut random, hosts) = (Random::new(seed), services..services + services / 5);
    let universe = Universe::new(0..hosts.end + VALUES)?;
    let (mut bounds, atom_of) = (Bounds::new(&universe), |value: usize| hosts.end + value);
    (0..VALUES).try_for_each(|value| bounds.tie_integer(value, atom_of(value)).map(drop))?;
    let (service, host, on) = (Relation::unary("Service"), Relation::unary("Host"), Relation::binary("on"));
    let pairs = Vec::from_iter((0..services).flat_map(|service| hosts.clone().map(move |host| [service, host])));
    bounds.exactly(&service, universe.range(0..services)?)?.exactly(&host, universe.range(hosts.clone())?)?;
    bounds.at_most(&on, universe.tuples_by_index(2, pairs.clone())?)?;

    let mut fits = on.function(&service, &host);
    for resource in ["cpu", "memory"].map(Relation::binary) {
        let mut amounts = Vec::from_iter((0..services).map(|_| random.between(4, 80)));
        let shares = Vec::from_iter(hosts.clone().map(|_| random.between(75, 125)));
        let (needed, all_shares) = (amounts.iter().sum::<usize>(), shares.iter().sum::<usize>());
        amounts.extend(shares.iter().map(|share| needed * percent * share / all_shares / 100));
        let amounts = amounts.into_iter().enumerate().map(|(owner, amount)| [owner, atom_of(amount)]);
        bounds.exactly(&resource, universe.tuples_by_index(2, amounts)?)?;
        fits = fits
            & host.forall(|host| on.join(host).sum_by(|it| it.join(&resource).sum()).le(host.join(&resource).sum()));
    }

    let (price, lease) = (Relation::ternary("price"), Relation::binary("lease"));
    let prices = pairs.iter().map(|&[service, host]| [service, host, atom_of(random.between(10, 50))]);
    bounds.exactly(&price, universe.tuples_by_index(3, prices)?)?;
    bounds.exactly(
        &lease,
        universe.tuples_by_index(2, hosts.clone().map(|host| [host, atom_of(random.between(200, 400))]))?,
    )?;
    let cost = service.sum_by(|service| service.join(&on).sum_by(|host| host.join(service.join(&price)).sum()));
    let rent = service.join(&on).sum_by(|host| host.join(&lease).sum());
    Ok(Placement { bounds, fits, cost, rent })
}
