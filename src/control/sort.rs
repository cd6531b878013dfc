//! A stable sort that can be stopped.

use std::cmp::Ordering;

/// So many items are sorted in a few milliseconds.
const BETWEEN_POLLS: usize = 1 << 15;

/// Sorts `items`, and tells `poll` of the work as it goes. After a failure they are of no use.
pub(crate) fn sort_by<T: Copy, E>(
    items: &mut [T],
    order: &impl Fn(&T, &T) -> Ordering,
    poll: &mut impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    if items.len() <= BETWEEN_POLLS {
        items.sort_by(order);
        return poll(items.len());
    }
    let mut right = items.len() / 2;
    sort_by(&mut items[..right], order, poll)?;
    sort_by(&mut items[right..], order, poll)?;
    if order(&items[right - 1], &items[right]).is_le() {
        return Ok(());
    }
    let (left, mut taken, mut next) = (items[..right].to_vec(), 0, 0);
    while taken < left.len() {
        let from_right = right < items.len() && order(&items[right], &left[taken]).is_lt();
        items[next] = if from_right { items[right] } else { left[taken] };
        (right, taken, next) = (right + usize::from(from_right), taken + usize::from(!from_right), next + 1);
        if next % BETWEEN_POLLS == 0 {
            poll(BETWEEN_POLLS)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::hash::hash_of;

    #[test]
    fn it_agrees_with_the_standard_sort_and_stops_when_told() {
        for (len, keys) in [(0, 1), (BETWEEN_POLLS + 1, 3), (5 * BETWEEN_POLLS + 7, 1000), (3 * BETWEEN_POLLS, 1)] {
            let mut items = Vec::from_iter((0..len).map(|index| (hash_of(index) % keys, index)));
            let (mut expected, order) = (items.clone(), |a: &(u64, usize), b: &(u64, usize)| a.0.cmp(&b.0));
            assert!(sort_by(&mut items.clone(), &order, &mut |_| Err(())).is_err());
            expected.sort_by(order);
            assert!(sort_by(&mut items, &order, &mut |_| Ok::<_, ()>(())).is_ok() && items == expected);
        }
    }
}
