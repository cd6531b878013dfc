//! Chooses the releases to install, or says why no choice works.
//!
//! The index is a partial instance: it fixes which releases each package offers, and leaves only
//! `chosen` open. Each demand is one labelled constraint, so that a core reads as an explanation.

use std::collections::{BTreeMap, BTreeSet};

use relfind::{Atom, Bounds, CoreOptions, Expr, Formula, Objective, Relation, Result, Search, Universe};

use crate::index::{Demand, Index, Range, Release};

#[derive(Debug)]
pub enum Resolution {
    /// The releases to have installed. It removes the fewest packages, then is nearest to what is
    /// installed, and then passes over the fewest newer releases.
    Install(Vec<Release>),
    /// Demands that cannot all be met, though any fewer of them can.
    Conflict(Vec<String>),
}

/// The releases of each package, newest first.
struct Catalogue<'i>(BTreeMap<&'i str, Vec<&'i Release>>);

impl<'i> Catalogue<'i> {
    fn of(index: &'i Index) -> Self {
        let mut packages = BTreeMap::<_, Vec<_>>::new();
        for release in &index.releases {
            packages.entry(release.package.as_str()).or_default().push(release);
        }
        for releases in packages.values_mut() {
            releases.sort_by(|a, b| b.version.cmp(&a.version));
            releases.dedup();
        }
        Self(packages)
    }

    fn releases(&self) -> impl Iterator<Item = Release> {
        self.0.values().flatten().map(|&release| release.clone())
    }

    fn of_package(&self, package: &str) -> impl Iterator<Item = Release> {
        self.0.get(package).into_iter().flatten().map(|&release| release.clone())
    }

    fn within(&self, range: &Range) -> Vec<Release> {
        self.of_package(&range.package).filter(|release| range.contains(release)).collect()
    }

    fn constraint(&self, demand: &Demand, chosen: &Expr) -> Formula {
        let (Demand::Wanted(range) | Demand::Needs(_, range) | Demand::Conflicts(_, range)) = demand;
        let matching = self.within(range);
        let note = if matching.is_empty() { ", which no release matches" } else { "" };
        let is_met = Expr::atoms(matching).intersection(chosen).some();
        let has = |release: &Release| Expr::atom(release.clone()).is_in(chosen);
        match demand {
            Demand::Wanted(_) => is_met.labelled(format!("you want {range}{note}")),
            Demand::Needs(release, _) => {
                has(release).implies(is_met).labelled(format!("{release} needs {range}{note}"))
            }
            Demand::Conflicts(release, _) => {
                has(release).implies(!is_met).labelled(format!("{release} conflicts with {range}"))
            }
        }
    }
}

pub fn resolve(index: &Index) -> Result<Resolution> {
    let catalogue = Catalogue::of(index);
    let names = || catalogue.0.keys().map(|name| name.to_string());
    let universe = Universe::new(names().map(Atom::new).chain(catalogue.releases().map(Atom::new)))?;
    let (packages, offers, chosen) =
        (Relation::unary("Package"), Relation::binary("offers"), Relation::unary("chosen"));
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&packages, universe.set(names())?)?;
    bounds.exactly(&offers, universe.pairs(catalogue.releases().map(|release| (release.package.clone(), release)))?)?;
    bounds.at_most(&chosen, universe.set(catalogue.releases())?)?;

    let mut search = Search::new(&bounds);
    search.add(packages.forall(|package| package.join(&offers).intersection(&chosen).lone()))?;
    let demands = Formula::all(index.demands.iter().map(|demand| catalogue.constraint(demand, &chosen)));

    let present: BTreeSet<&str> = index.installed.iter().map(|release| release.package.as_str()).collect();
    let stays = present.iter().map(|name| (Expr::atoms(catalogue.of_package(name)).intersection(&chosen).some(), 1));
    let mut current = bounds.least_instance();
    let still_published = index.installed.iter().filter(|&release| universe.index_of(release.clone()).is_some());
    current.set(&chosen, universe.set(still_published.cloned())?)?;
    let ages = catalogue.0.values().flat_map(|releases| releases.iter().zip(0..));
    let avoided = ages.map(|(&release, age)| (!Expr::atom(release.clone()).is_in(&chosen), age));
    let objectives = [Objective::soft(stays), Objective::nearest(&current), Objective::soft(avoided)];

    if let Some(best) = search.explore().assuming(&demands).optimal(objectives)?.proved()? {
        return Ok(Resolution::Install(best.instance.tuples(&chosen)?.keys().cloned().collect()));
    }
    let diagnosis = search.diagnose(demands, CoreOptions::new().minimal(true))?;
    Ok(Resolution::Conflict(diagnosis.core().iter().flat_map(|core| core.labels()).map(String::from).collect()))
}
