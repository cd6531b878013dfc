//! Packets, rules, and what a list of rules does with a packet. Nothing here needs a solver.
//!
//! The first rule that matches a packet decides it, and a packet that none matches is denied.

use std::fmt;
use std::net::Ipv4Addr;

/// The protocols that have names, with their numbers.
pub const PROTOCOLS: [(&str, u32); 3] = [("icmp", 1), ("tcp", 6), ("udp", 17)];

/// The protocol, source address, source port, destination address and destination port.
pub const FIELDS: usize = 5;

/// Whether this is TCP or UDP. No rule looks at the ports of other protocols.
pub fn has_ports(protocol: u32) -> bool {
    matches!(protocol, 6 | 17)
}

/// A value for each of the [`FIELDS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packet(pub [u32; FIELDS]);

impl fmt::Display for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [protocol, source, source_port, destination, destination_port] = self.0;
        let (source, destination) = (Ipv4Addr::from(source), Ipv4Addr::from(destination));
        match PROTOCOLS.iter().find(|(_, number)| *number == protocol) {
            Some((name, _)) => write!(f, "{name} ")?,
            None => write!(f, "protocol {protocol} ")?,
        }
        if has_ports(protocol) {
            write!(f, "{source}:{source_port} -> {destination}:{destination_port}")
        } else {
            write!(f, "{source} -> {destination}")
        }
    }
}

/// The values from `first` to `last`, both included. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    pub fn contains(self, value: u32) -> bool {
        self.first <= value && value <= self.last
    }

    fn covers(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }
}

/// The packets that have each of their [`FIELDS`] within a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Traffic(pub [Span; FIELDS]);

impl Traffic {
    pub fn contains(&self, packet: Packet) -> bool {
        self.0.iter().zip(packet.0).all(|(span, value)| span.contains(value))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a.first <= b.last && b.first <= a.last)
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a.covers(*b))
    }

    /// The least traffic that holds all that the overlapping `other` leaves of this, if it leaves any.
    fn trimmed_by(mut self, other: &Self) -> Option<Self> {
        let mut partly_covered = self.0.iter_mut().zip(other.0).filter(|(own, cover)| !cover.covers(**own));
        let (own, cover) = partly_covered.next()?;
        if partly_covered.next().is_none() {
            if cover.first <= own.first {
                own.first = cover.last + 1;
            } else if cover.last >= own.last {
                own.last = cover.first - 1;
            }
        }
        Some(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Allow,
    Deny,
}

impl Action {
    pub fn participle(self) -> &'static str {
        match self {
            Self::Allow => "allowed",
            Self::Deny => "denied",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub action: Action,
    pub traffic: Traffic,
    /// Where it stands in its file, from 1.
    pub line: usize,
    /// Its words, with no comment.
    pub text: String,
}

impl Rule {
    /// What it does, wherever and however it is written.
    pub fn meaning(&self) -> (Action, &Traffic) {
        (self.action, &self.traffic)
    }
}

/// The rule that decides `packet`, if any does.
pub fn deciding(rules: &[Rule], packet: Packet) -> Option<&Rule> {
    rules.iter().find(|rule| rule.traffic.contains(packet))
}

/// What happens to a packet that this rule, or none, decides.
pub fn action_of(deciding: Option<&Rule>) -> Action {
    deciding.map_or(Action::Deny, |rule| rule.action)
}

/// Enough of `rules` to decide `traffic`: all but those that miss it, or that plainly come too late.
pub fn relevant<'r>(rules: impl IntoIterator<Item = &'r Rule>, traffic: &Traffic) -> Vec<&'r Rule> {
    let (mut undecided, mut found) = (*traffic, Vec::new());
    for rule in rules {
        if rule.traffic.overlaps(&undecided) {
            found.push(rule);
            let Some(rest) = undecided.trimmed_by(&rule.traffic) else { break };
            undecided = rest;
        }
    }
    found
}
