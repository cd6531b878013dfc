//! Reads rule lists, one rule a line: `allow tcp 10.1.0.0/16 -> 10.2.0.5:8000-8099  # a comment`.

use std::net::Ipv4Addr;

use crate::rule::{Action, PROTOCOLS, Rule, Span, Traffic, has_ports};

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct BadLine {
    line: usize,
    cause: String,
}

pub fn parse(text: &str) -> Result<Vec<Rule>, BadLine> {
    let mut rules = Vec::new();
    for (line, content) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        // Otherwise a first comment would hide every rule of a file whose lines end that way.
        if content.trim_end().contains('\r') {
            return Err(BadLine { line, cause: "a carriage return alone ends no line: use LF or CRLF".into() });
        }
        let content = content.split_once('#').map_or(content, |(rule, _comment)| rule);
        let words: Vec<&str> = content.split_whitespace().collect();
        if !words.is_empty() {
            rules.push(rule(line, &words).map_err(|cause| BadLine { line, cause })?);
        }
    }
    Ok(rules)
}

fn rule(line: usize, words: &[&str]) -> Result<Rule, String> {
    let text = words.join(" ");
    let lowercase = text.to_ascii_lowercase();
    let [action, protocol, source, "->", destination] = lowercase.split(' ').collect::<Vec<_>>()[..] else {
        return Err(format!("expected `ACTION PROTOCOL SOURCE -> DESTINATION`, found {text:?}"));
    };
    let action = match action {
        "allow" => Action::Allow,
        "deny" => Action::Deny,
        _ => return Err(format!("{action:?} is not an action: use allow or deny")),
    };
    let protocol = protocols(protocol)?;
    let [source, source_ports] = endpoint(source, protocol)?;
    let [destination, destination_ports] = endpoint(destination, protocol)?;
    Ok(Rule { action, traffic: Traffic([protocol, source, source_ports, destination, destination_ports]), line, text })
}

fn protocols(word: &str) -> Result<Span, String> {
    if word == "any" {
        return Ok(Span { first: 0, last: u8::MAX.into() });
    }
    let named = PROTOCOLS.iter().find(|(name, _)| *name == word).map(|(_, number)| *number);
    let number = named.or_else(|| word.parse::<u8>().ok().map(u32::from));
    let number = number.ok_or_else(|| format!("{word:?} is not a protocol: use tcp, udp, icmp, any or 0 to 255"))?;
    Ok(Span { first: number, last: number })
}

/// The addresses and the ports of `ADDRESSES` or `ADDRESSES:PORTS`.
fn endpoint(word: &str, protocol: Span) -> Result<[Span; 2], String> {
    match word.split_once(':').unwrap_or((word, "any")) {
        (_, ports) if ports.contains(':') => Err(format!("{word:?} has several colons: addresses are IPv4 only")),
        (hosts, "any") => Ok([addresses(hosts)?, Span { first: 0, last: u16::MAX.into() }]),
        (hosts, ports) if has_ports(protocol.first) => Ok([addresses(hosts)?, range(ports, port)?]),
        _ => Err(format!("{word:?} has ports, so the protocol must be tcp or udp")),
    }
}

fn addresses(word: &str) -> Result<Span, String> {
    if word == "any" {
        return Ok(Span { first: 0, last: u32::MAX });
    }
    let Some((network, length)) = word.split_once('/') else { return range(word, address) };
    let first = address(network)?;
    let Ok(length @ 0..=32) = length.parse::<u32>() else {
        return Err(format!("{length:?} is not a prefix length from 0 to 32"));
    };
    let host_bits = u32::MAX.checked_shr(length).unwrap_or(0);
    if first & host_bits != 0 {
        let block = Ipv4Addr::from(first & !host_bits);
        return Err(format!("{word} has host bits set: use {block}/{length} for the block, or {network} for the host"));
    }
    Ok(Span { first, last: first | host_bits })
}

/// `VALUE` or `FIRST-LAST`.
fn range(word: &str, value: fn(&str) -> Result<u32, String>) -> Result<Span, String> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    let (first, last) = (value(first)?, value(last)?);
    if first > last { Err(format!("the range {word} runs backwards")) } else { Ok(Span { first, last }) }
}

fn address(word: &str) -> Result<u32, String> {
    word.parse::<Ipv4Addr>().map(u32::from).map_err(|_| format!("{word:?} is not an IPv4 address"))
}

fn port(word: &str) -> Result<u32, String> {
    word.parse::<u16>().map(u32::from).map_err(|_| format!("{word:?} is not a port from 0 to 65535"))
}
