//! Which devices of two results are the same device.

use std::collections::{HashMap, VecDeque};

use crate::Identity;

/// A device, by its index on each side that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
    /// Its index on the first side, and on the second.
    Both(usize, usize),
    /// The second side lacks it.
    OnlyFirst(usize),
    /// The first side lacks it.
    OnlySecond(usize),
}

/// Pairs devices by their UUID where both have one, else by their PCI address where both have one,
/// else by their name and order. One device on each side always pairs, so that two machines' cards
/// can be compared.
///
/// The pairs are in the order of `a`, and are followed by the devices that only `b` has.
pub fn pair(a: &[&Identity], b: &[&Identity]) -> Vec<Pair> {
    if a.len() == 1 && b.len() == 1 {
        return vec![Pair::Both(0, 0)];
    }
    let mut partners = vec![None; a.len()];
    let mut is_taken = vec![false; b.len()];
    for mark in [Mark::Uuid, Mark::Pci, Mark::Name] {
        // Two drivers may offer one card, and each is then paired with itself.
        for within_platform in [true, false] {
            let round = Round { mark, within_platform };
            round.pair_the_rest(a, b, &mut partners, &mut is_taken);
        }
    }
    let first = partners.iter().enumerate().map(|(own, partner)| match partner {
        Some(other) => Pair::Both(own, *other),
        None => Pair::OnlyFirst(own),
    });
    first.chain((0..b.len()).filter(|&index| !is_taken[index]).map(Pair::OnlySecond)).collect()
}

impl Identity {
    /// Whether both have one UUID, or else, where one of them has none, one PCI address. [`pair`]
    /// goes by the same marks, before it falls back on names.
    pub fn is_same_card(&self, other: &Self) -> bool {
        agree(&self.uuid, &other.uuid).or(agree(&self.pci, &other.pci)) == Some(true)
    }

    /// Whether these two entries of one machine's list are the same hardware, as when two drivers
    /// serve a card. That takes a UUID or a PCI address, since two cards of a model share a name.
    pub fn repeats(&self, other: &Self) -> bool {
        match (agree(&self.uuid, &other.uuid), agree(&self.pci, &other.pci)) {
            (_, Some(false)) => false,
            // Two drivers may each make up a UUID for one card. Within a driver the difference
            // counts, since the slices of a partitioned card share its address.
            (Some(false), _) if self.platform == other.platform => false,
            (same_uuid, same_address) => same_uuid == Some(true) || same_address == Some(true),
        }
    }
}

/// `None` unless both devices have the mark.
fn agree(own: &Option<String>, other: &Option<String>) -> Option<bool> {
    Some(own.as_ref()? == other.as_ref()?)
}

/// What tells devices apart, the strongest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mark {
    Uuid,
    Pci,
    Name,
}

struct Round {
    mark: Mark,
    within_platform: bool,
}

impl Round {
    fn pair_the_rest(
        &self,
        a: &[&Identity],
        b: &[&Identity],
        partners: &mut [Option<usize>],
        is_taken: &mut [bool],
    ) {
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, device) in b.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
            if let Some(key) = self.key(device) {
                waiting.entry((key, self.stronger_marks(device))).or_default().push_back(index);
            }
        }
        for (device, partner) in a.iter().zip(partners).filter(|(_, partner)| partner.is_none()) {
            let Some(key) = self.key(device) else { continue };
            // Two devices that both have a stronger mark have already been told apart by it.
            let own_marks = self.stronger_marks(device);
            let queues = (0..4).filter(|marks| marks & own_marks == 0).map(|marks| (key, marks));
            let earliest =
                queues.filter_map(|queue| Some((*waiting.get(&queue)?.front()?, queue))).min();
            if let Some((index, queue)) = earliest {
                waiting.entry(queue).or_default().pop_front();
                is_taken[index] = true;
                *partner = Some(index);
            }
        }
    }

    fn key<'a>(&self, device: &'a Identity) -> Option<(&'a str, &'a str)> {
        let mark = match self.mark {
            Mark::Uuid => device.uuid.as_ref()?,
            Mark::Pci => device.pci.as_ref()?,
            Mark::Name => &device.name,
        };
        Some((mark, if self.within_platform { &device.platform } else { "" }))
    }

    /// One bit for each mark that `device` has and that outranks this round's.
    fn stronger_marks(&self, device: &Identity) -> u8 {
        let uuid = self.mark > Mark::Uuid && device.uuid.is_some();
        let pci = self.mark > Mark::Pci && device.pci.is_some();
        u8::from(uuid) | u8::from(pci) << 1
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Pair::*, *};

    /// From `name,pci,uuid,platform`, of which the end may be left out.
    fn device(word: &str) -> Identity {
        let part = |index| word.split(',').nth(index).filter(|part| !part.is_empty());
        let identity = json!({
            "id": "0:0", "type": "gpu", "driver": "1", "name": part(0), "pci": part(1),
            "uuid": part(2), "platform": part(3).unwrap_or(""),
        });
        serde_json::from_value(identity).unwrap()
    }

    /// Each word is a device.
    fn pairs(a: &str, b: &str) -> Vec<Pair> {
        let [a, b] = [a, b].map(|side| side.split_whitespace().map(device).collect::<Vec<_>>());
        pair(&Vec::from_iter(&a), &Vec::from_iter(&b))
    }

    #[test]
    fn the_strongest_mark_that_both_have_decides() {
        let crossed = [Both(0, 1), Both(1, 0)];
        assert_eq!(pairs("h,1,x h,2,y", "h,1,y h,2,x"), crossed);
        assert_eq!(pairs("h,1,x h,2,y", "h,2 h,1"), crossed);
        assert_eq!(pairs("g,1,x h,2,y", "h g"), crossed);
        assert_eq!(pairs("h,1,x,rocm h,1,x,mesa", "h,1,x,mesa h,1,x,rocm"), crossed);
        assert_eq!(pairs("h h h", "h h"), [Both(0, 0), Both(1, 1), OnlyFirst(2)]);
    }

    #[test]
    fn a_removed_or_replaced_card_is_the_one_named() {
        assert_eq!(pairs("h,1,x h,2,y", "h,2,y"), [OnlyFirst(0), Both(1, 0)]);
        assert_eq!(pairs("h,1,x h,2,y", "h,1,z h,2,y"), [OnlyFirst(0), Both(1, 1), OnlySecond(0)]);
        assert_eq!(pairs("", "h"), [OnlySecond(0)]);
    }

    #[test]
    fn a_repeat_needs_a_mark_in_common() {
        let repeats = |a, b| device(a).repeats(&device(b));
        assert!(repeats("h,1", "h,1") && repeats("h,,x", "h,,x"));
        assert!(repeats("h,1,x,rocm", "g,1,y,mesa"));
        assert!(!repeats("h", "h") && !repeats("h,1", "h,,x"));
        assert!(!repeats("h,1,x", "h,1,y") && !repeats("h,1,x", "h,2,x"));
        assert!(!repeats("h,1,x,rocm", "h,2,x,mesa"));
    }

    #[test]
    fn a_result_without_boards_pairs_with_one_that_has_them() {
        let old = [device("gfx1031"), device("gfx1102")];
        let new = old.clone().map(|own| Identity { board: Some("Radeon".into()), ..own });
        assert_eq!(pair(&[&old[0], &old[1]], &[&new[1], &new[0]]), [Both(0, 1), Both(1, 0)]);
    }

    #[test]
    fn one_device_on_each_side_always_pairs() {
        assert_eq!(pairs("g,1,x", "h,2,y"), [Both(0, 0)]);
    }
}
