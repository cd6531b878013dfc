//! Integers and texts name atoms by value, whatever their type.

use std::borrow::Cow;
use std::sync::Arc;

use relfind::{Atom, BigInt, Bounds, Error, Evaluator, Expr, Result, Universe};

#[test]
fn integers_match_by_value() -> Result<()> {
    let universe = Universe::new([22_u16, 80, 443])?;
    let (ports, pairs) = (universe.set([22_i64, 443])?, universe.pairs([(22_u8, 80_usize)])?);
    assert!(ports.contains([22]) && ports.contains([&443_u128]) && ports.contains([BigInt::from(22)]));
    assert!(!ports.contains([80]) && !ports.contains([22 + (1 << 16)]) && !ports.contains([-22]));
    assert_eq!(Vec::from_iter(ports.keys::<u32>()), [&22, &443]);
    assert_eq!(Vec::from_iter(ports.keys::<BigInt>().cloned()), [22.into(), 443.into()]);
    assert_eq!(pairs.pairs().next(), Some((&22_i8, &80_u64)));
    assert_eq!(universe.tuple([80])?.key(0), Some(&80_isize));
    assert_eq!((universe.index_of(443), universe.index_of(444)), (Some(2), None));
    let mut bounds = Bounds::new(&universe);
    let evaluator = Evaluator::new(&bounds.tie_integer(7, 80)?.least_instance());
    assert_eq!(evaluator.integer(&Expr::atom(80_i128).sum())?, 7.into());
    Ok(())
}

#[test]
fn texts_and_references_match() -> Result<()> {
    #[derive(Debug, PartialEq, Eq, Hash)]
    struct Red;
    static WEB: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| "web".into());

    let universes = [
        Universe::new(["web"])?,
        Universe::new(["web"].iter())?,
        Universe::new([WEB.clone()])?,
        Universe::new([&*WEB])?,
        Universe::new([Arc::<str>::from("web")])?,
    ];
    for universe in universes {
        let all = universe.all(1)?;
        assert!(all.contains(["web"]) && all.contains([&*WEB]) && all.contains([Cow::from("web")]));
        assert_eq!((all.try_keys::<&str>()?, all.try_keys::<String>()?), (vec![&"web"], vec![&*WEB]));
        assert_eq!(all.to_string(), "{web}");
    }
    assert!(Universe::new([Red])?.all(1)?.contains([&Red]));
    assert_eq!(Universe::new([&Red])?.all(1)?.try_keys::<Red>()?, [&Red]);
    Ok(())
}

#[test]
fn atoms_of_one_value_stay_apart() -> Result<()> {
    let universe = Universe::new([Atom::new(1_u8), Atom::new(1_u16), Atom::new(2_u16)])?;
    assert_eq!((universe.index_of(1_u8), universe.index_of(1_u16)), (Some(0), Some(1)));
    assert!(matches!(universe.set([1]), Err(Error::AmbiguousAtom { .. })));
    assert!(universe.set([1_u16])?.contains([1]) && !universe.set([2])?.contains([1]));
    assert!(!universe.set([1_u16])?.contains([1_u8]));
    Ok(())
}

#[test]
fn what_cannot_match_is_an_error_where_there_is_room_for_one() -> Result<()> {
    let ports = Universe::new([22_u16, 443])?.set([443])?;
    assert_eq!((ports.try_contains([443])?, ports.try_contains([22])?), (true, false));
    assert!(matches!(ports.try_contains([443, 443]), Err(Error::TupleArity { found: 2, expected: 1, .. })));
    assert!(matches!(ports.try_contains(["443"]), Err(Error::UnknownAtom { .. })));
    assert!(matches!(ports.try_keys::<u8>(), Err(Error::KeyType { wanted: "u8", .. })));
    assert!(matches!(ports.product(&ports)?.try_keys::<u16>(), Err(Error::TupleArity { .. })));
    Ok(())
}
