//! Small random lists and a plain packet matcher, which shares nothing with the analyzer but the text.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use super::random::Random;
use crate::parse::parse;
use crate::rule::{Packet, Rule};

#[derive(Clone, Copy, Debug)]
enum Hosts {
    Block(u32, u32),
    Range(u32, u32),
}

impl Hosts {
    fn random(random: &mut Random) -> Self {
        let mut address = || random.pick(&[0, 0x0a00_0000, 0x0a00_007f, 0x0a00_0080, 0x0a00_00ff, 1 << 31, u32::MAX]);
        let (a, b) = (address(), address());
        let length = random.pick(&[0, 0, 1, 1, 24, 25, 32]);
        if random.chance(40) { Self::Range(a.min(b), a.max(b)) } else { Self::Block(a & mask(length), length) }
    }

    fn contains(self, address: u32) -> bool {
        match self {
            Self::Block(network, length) => address & mask(length) == network,
            Self::Range(first, last) => (first..=last).contains(&address),
        }
    }

    fn ends(self) -> [u32; 2] {
        match self {
            Self::Block(network, length) => [network, network | !mask(length)],
            Self::Range(first, last) => [first, last],
        }
    }

    fn text(self) -> String {
        match self {
            Self::Block(network, length) => format!("{}/{length}", Ipv4Addr::from(network)),
            Self::Range(first, last) => format!("{}-{}", Ipv4Addr::from(first), Ipv4Addr::from(last)),
        }
    }
}

fn mask(length: u32) -> u32 {
    (u64::MAX << (32 - length)) as u32
}

#[derive(Clone, Copy, Debug)]
pub struct PlainRule {
    pub allows: bool,
    protocol: Option<u32>,
    /// The source, then the destination.
    hosts: [Hosts; 2],
    ports: [Option<[u32; 2]>; 2],
}

impl PlainRule {
    pub fn random(random: &mut Random) -> Self {
        let protocol = random.pick(&[None, Some(1), Some(6), Some(6), Some(6), Some(17)]);
        let ports = [10, 50].map(|percent| {
            let ends = random.pick(&[[0, 80], [80, 80], [81, 65535], [80, 443], [443, 65535]]);
            (matches!(protocol, Some(6 | 17)) && random.chance(percent)).then_some(ends)
        });
        Self { allows: random.chance(50), protocol, hosts: [Hosts::random(random), Hosts::random(random)], ports }
    }

    /// Two rules that match together what this one does, if its sources can be halved.
    pub fn halves(self) -> Option<[Self; 2]> {
        let [first, last] = self.hosts[0].ends();
        let middle = first.midpoint(last);
        let part = |first, last| Self { hosts: [Hosts::Range(first, last), self.hosts[1]], ..self };
        (first < last).then(|| [part(first, middle), part(middle + 1, last)])
    }

    pub fn matches(&self, Packet([protocol, source, source_port, destination, destination_port]): Packet) -> bool {
        let within = |ports: Option<[u32; 2]>, port| ports.is_none_or(|[first, last]| (first..=last).contains(&port));
        self.protocol.is_none_or(|own| own == protocol)
            && self.hosts[0].contains(source)
            && self.hosts[1].contains(destination)
            && within(self.ports[0], source_port)
            && within(self.ports[1], destination_port)
    }

    fn text(&self) -> String {
        let [source, destination] = [0, 1].map(|end| match self.ports[end] {
            Some([first, last]) => format!("{}:{first}-{last}", self.hosts[end].text()),
            None => self.hosts[end].text(),
        });
        let protocol = self.protocol.map_or("any".into(), |number| number.to_string());
        format!("{} {protocol} {source} -> {destination}\n", if self.allows { "allow" } else { "deny" })
    }
}

/// The analyzer's reading of `list`. The rule at position `n` is on line `n + 1`.
pub fn parsed(list: &[PlainRule]) -> Vec<Rule> {
    parse(&list.iter().map(PlainRule::text).collect::<String>()).unwrap()
}

pub fn first_match(list: &[PlainRule], packet: Packet) -> Option<usize> {
    list.iter().position(|rule| rule.matches(packet))
}

pub fn is_allowed(list: &[PlainRule], packet: Packet) -> bool {
    first_match(list, packet).is_some_and(|at| list[at].allows)
}

/// Tries every combination of boundary values, and keeps one packet for each set of `rules` that match together.
pub fn telling_packets(rules: &[PlainRule]) -> Vec<Packet> {
    let boundaries = |most: u32, ends: &dyn Fn(&PlainRule) -> Option<[u32; 2]>| -> BTreeSet<u32> {
        let near = |[first, last]: [u32; 2]| [first, last, last.saturating_add(1).min(most)];
        rules.iter().filter_map(ends).flat_map(near).chain([0]).collect()
    };
    let fields = [
        boundaries(255, &|rule| rule.protocol.map(|number| [number; 2])),
        boundaries(u32::MAX, &|rule| Some(rule.hosts[0].ends())),
        boundaries(65535, &|rule| rule.ports[0]),
        boundaries(u32::MAX, &|rule| Some(rule.hosts[1].ends())),
        boundaries(65535, &|rule| rule.ports[1]),
    ];
    let mut packets = vec![Packet([0; 5])];
    for (field, values) in fields.iter().enumerate() {
        let with = |mut packet: Packet, value| {
            packet.0[field] = value;
            packet
        };
        packets = packets.iter().flat_map(|&packet| values.iter().map(move |&value| with(packet, value))).collect();
    }
    let mut seen = BTreeSet::new();
    packets.retain(|&packet| seen.insert(rules.iter().fold(0u64, |set, rule| set << 1 | rule.matches(packet) as u64)));
    packets
}
