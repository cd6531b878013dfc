//! The line format, as people write and save it.

use crate::parse::parse;

fn spans(line: &str) -> [(u32, u32); 5] {
    parse(line).unwrap()[0].traffic.0.map(|span| (span.first, span.last))
}

#[test]
fn blocks_ranges_and_names_have_their_values() {
    assert_eq!(
        spans("allow udp 10.1.0.0/16:53 -> 0.0.0.9-0.0.1.0:80-443"),
        [(17, 17), (0x0a01_0000, 0x0a01_ffff), (53, 53), (9, 256), (80, 443)]
    );
    assert_eq!(
        spans("DENY Any any -> 255.255.255.255"),
        [(0, 255), (0, u32::MAX), (0, 65535), (u32::MAX, u32::MAX), (0, 65535)]
    );
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let clean = "allow tcp any -> 10.0.0.1:22\n\ndeny any any -> any\n";
    let saved = "\u{feff}allow\ttcp  any -> 10.0.0.1:22 # SSH\r\n \t\r\n  deny any any\t->\tany";
    assert_eq!(parse(saved).unwrap(), parse(clean).unwrap());
}

#[test]
fn a_bad_line_gets_its_number_and_cause() {
    for (line, cause) in [
        ("allow tcp any any", "expected `ACTION PROTOCOL SOURCE -> DESTINATION`"),
        ("permit tcp any -> any", "\"permit\" is not an action"),
        ("allow 256 any -> any", "\"256\" is not a protocol"),
        ("allow tcp 10.0.0.256 -> any", "\"10.0.0.256\" is not an IPv4 address"),
        ("allow tcp 10.0.0.0/33 -> any", "\"33\" is not a prefix length"),
        ("allow tcp 10.0.0.1/8 -> any", "use 10.0.0.0/8 for the block"),
        ("allow tcp any -> any:65536", "\"65536\" is not a port"),
        ("allow tcp any -> any:90-80", "90-80 runs backwards"),
        ("allow any any -> any:80", "must be tcp or udp"),
        ("allow tcp any -> 2001:db8::1", "IPv4 only"),
        ("# A comment\rallow tcp any -> any", "carriage return"),
    ] {
        let message = parse(&format!("# A list\n\n{line}\n")).unwrap_err().to_string();
        assert!(message.starts_with("line 3: ") && message.contains(cause), "{message}");
    }
}
