//! A counterexample generator for a proof assistant: try to refute a conjecture before anyone tries to prove it.

mod compile;
mod conjectures;
mod refute;
mod term;
#[cfg(test)]
mod tests;

fn main() -> relfind::Result<()> {
    for pair in [conjectures::groups(), conjectures::reversal(), conjectures::mapping(), conjectures::relations()] {
        println!("== {}? ==\n", pair.title);
        for (heading, conjecture) in [("Conjecture", &pair.mistaken), ("Corrected", &pair.corrected)] {
            println!("{heading}: {conjecture}");
            match refute::refute(conjecture, pair.largest)? {
                Some(found) => println!("False at size {}:\n{found}", found.size),
                None => println!("No counterexample up to size {}.\n", pair.largest),
            }
        }
    }
    Ok(())
}
