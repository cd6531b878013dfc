//! What a number or a text is, whichever Rust type spells it.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum KeyValue {
    Integer(BigInt),
    Text(String),
}

/// `key` as a `K`, if it is one or a reference to one.
pub(super) fn view<K: Any>(key: &dyn Any) -> Option<&K> {
    key.downcast_ref().or_else(|| key.downcast_ref::<&K>().copied())
}

/// A `K` from `make`, if `K` is `T`.
fn make_if<K: Any, T: Any>(make: impl FnOnce() -> Option<T>) -> Option<K> {
    let mut slot: Option<K> = None;
    if let Some(same) = <dyn Any>::downcast_mut::<Option<T>>(&mut slot) {
        *same = make();
    }
    slot
}

macro_rules! spellings {
    (integers: $($integer:ty),+; texts: $($text:ty),+) => {
        impl KeyValue {
            pub(super) fn of(key: &dyn Any) -> Option<Self> {
                None$(.or_else(|| view::<$integer>(key).map(|value| Self::Integer(value.to_owned().into()))))+
                    $(.or_else(|| view::<$text>(key).map(|text| Self::Text(text.to_string()))))+
            }

            /// This value as a `K`, if that type can hold it.
            pub(super) fn spelled<K: Any>(&self) -> Option<K> {
                match self {
                    Self::Integer(value) => None$(.or_else(|| make_if::<K, $integer>(|| value.clone().try_into().ok())))+,
                    Self::Text(text) => None$(.or_else(|| make_if::<K, $text>(|| Some(text.clone().into()))))+
                        .or_else(|| make_if::<K, &str>(|| Some(&*text.clone().leak()))),
                }
            }
        }
    };
}

spellings! {
    integers: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, BigInt, BigUint;
    texts: String, Box<str>, Arc<str>, Cow<'static, str>
}
