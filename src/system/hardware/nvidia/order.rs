//! From what the drivers report to the GPUs in CUDA's order, as pure functions.

use super::{Card, Mask, Mode, Visibility, cuda};
use crate::base::Bytes;
use crate::machine::{Access, Gpu};

/// An idle card has less than this in use, and any context takes more.
const IDLE: Bytes = Bytes(64 << 20);

/// What CUDA will show, or `None` where NVML's cards do not settle it.
pub fn predict(cards: &[Card], visibility: &Visibility) -> Option<Vec<Gpu>> {
    if visibility.hides_everything() {
        return Some(Vec::new());
    }
    // The heuristic behind "fastest first" is not published, nor is the order of MIG slices. It
    // has nothing to go by only where the cards agree in model and in clocks.
    let first = cards.first()?;
    let tied = |card: &Card| {
        same_model(card, first) && card.clocks.is_some_and(|it| Some(it) == first.clocks)
    };
    let ranked = cards.len() > 1 && visibility.depends_on_speed() && !cards.iter().all(tied);
    let strange = cards.iter().any(|card| card.slices.is_some() || card.is_odd);
    // NVML's totals are known to give CUDA's on native Linux only.
    let unusual = visibility.under_mps || visibility.under_wsl || !cfg!(target_os = "linux");
    if ranked || strange || unusual || visibility.has_threshold {
        return None;
    }
    let mut cards: Vec<&Card> = cards.iter().collect();
    // A longer address has a larger domain.
    cards.sort_by_key(|card| card.pci.as_ref().map(|pci| (pci.len(), pci)));
    let uuids = cards.iter().map(|card| card.pci.as_ref().and(card.uuid.as_deref()));
    match visibility.apply(&uuids.collect::<Option<Vec<_>>>()?) {
        // TensorFlow may skip the smaller of two models, and only CUDA knows their sizes.
        Mask::Shows(shown) if shown.iter().any(|&at| !same_model(cards[at], cards[shown[0]])) => {
            None
        }
        Mask::Shows(shown) => {
            shown.into_iter().enumerate().map(|(index, at)| whole(index, cards[at])).collect()
        }
        Mask::Repeats => Some(Vec::new()),
        Mask::Unclear => None,
    }
}

fn same_model(a: &Card, b: &Card) -> bool {
    (&a.name, a.memory, a.compute) == (&b.name, b.memory, b.compute)
}

fn whole(index: usize, card: &Card) -> Option<Gpu> {
    Some(Gpu {
        index,
        name: card.name.clone()?,
        uuid: card.uuid.clone(),
        pci: card.pci.clone(),
        memory: card.memory?,
        free: card.free.min(card.memory),
        compute: card.compute?,
        utilization: card.utilization,
        numa_node: None,
        multiprocessors: None,
        access: access(card.mode, Some(card)),
    })
}

fn access(mode: Mode, card: Option<&Card>) -> Access {
    // In a container, the list of processes can be empty while the card is in use.
    let in_use = card.and_then(|card| Some(card.memory?.0.saturating_sub(card.free?.0) > IDLE.0));
    match (mode, card.and_then(|card| card.users.as_deref())) {
        (Mode::Shared, _) => Access::Open,
        (Mode::Prohibited, _) => Access::Prohibited,
        (Mode::Exclusive, Some([_, ..])) => Access::Taken,
        (Mode::Exclusive, Some([])) if in_use != Some(true) => Access::Exclusive,
        (Mode::Exclusive, _) => Access::MaybeTaken,
    }
}

/// CUDA's devices, with the facts that only NVML has.
pub fn join(
    devices: Vec<cuda::Device>,
    cards: &[Card],
    visibility: &Visibility,
    host_free: &dyn Fn() -> Option<Bytes>,
) -> Vec<Gpu> {
    let gpu = |(index, mut device): (usize, cuda::Device)| {
        // The one process of an exclusive card is then the MPS server, which takes any client.
        if visibility.under_mps && device.mode == Mode::Exclusive {
            device.mode = Mode::Shared;
        }
        let shared = device.is_integrated.then(host_free).flatten();
        let gpu = joined(index, device, cards);
        Gpu { free: gpu.free.or(shared).min(Some(gpu.memory)), ..gpu }
    };
    devices.into_iter().enumerate().map(gpu).collect()
}

fn joined(index: usize, device: cuda::Device, cards: &[Card]) -> Gpu {
    let spelled = |prefix: &str| device.uuid.as_ref().map(|uuid| format!("{prefix}-{uuid}"));
    // A card's UUID in a mask would select some other slice, so it never stands for one.
    let (as_card, as_slice) = (spelled("GPU"), spelled("MIG").filter(|_| device.uuid_is_own));
    let mut gpu = Gpu {
        index,
        uuid: if device.name.contains(" MIG ") { as_slice.clone() } else { as_card.clone() },
        name: device.name,
        pci: device.pci,
        memory: device.memory,
        free: None,
        compute: device.compute,
        utilization: None,
        numa_node: None,
        multiprocessors: Some(device.multiprocessors),
        access: Access::Failing,
    };
    let by_uuid = cards.iter().find(|card| as_card.is_some() && card.uuid == as_card);
    let card = by_uuid.or_else(|| cards.iter().find(|card| card.holds(&gpu)));
    if !device.is_dead {
        gpu.access = access(device.mode, card);
    }
    match card {
        Some(card) if card.slices.is_some() => {
            gpu.uuid = as_slice.filter(|_| by_uuid.is_none());
            gpu.free = card.slice(&gpu).and_then(|slice| slice.free);
        }
        Some(card) => {
            gpu.name = card.name.clone().unwrap_or(gpu.name);
            gpu.uuid = gpu.uuid.or(card.uuid.clone());
            (gpu.free, gpu.utilization) = (card.free, card.utilization);
        }
        None => {}
    }
    gpu
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::machine::Capability;

    fn card(name: &str, pci: &str) -> Card {
        Card {
            name: Some(name.to_owned()),
            clocks: Some((1590, 5001)),
            uuid: Some(format!("GPU-{}", pci.replace([':', '.'], ""))),
            pci: Some(pci.to_owned()),
            memory: Some(Bytes(16 << 30)),
            compute: Some(Capability { major: 8, minor: 0 }),
            ..Card::default()
        }
    }

    fn addresses(cards: &[Card], mask: Option<&str>, order: Option<&str>) -> Option<String> {
        let (mask, order) = (mask.map(str::to_owned), order.map(str::to_owned));
        let gpus = predict(cards, &Visibility { mask, order, ..Visibility::default() })?;
        assert!(gpus.iter().enumerate().all(|(index, gpu)| gpu.index == index));
        Some(gpus.into_iter().filter_map(|gpu| gpu.pci).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn cards_of_one_model_are_in_bus_order() {
        let cards = ["10000:01:00.0", "a000:01:00.0", "0000:3b:00.0"].map(|pci| card("T4", pci));
        let all = "0000:3b:00.0 a000:01:00.0 10000:01:00.0";
        assert_eq!(addresses(&cards, None, None).unwrap(), all);
        assert_eq!(addresses(&cards, Some("2,0"), None).unwrap(), "10000:01:00.0 0000:3b:00.0");
    }

    #[test]
    fn cards_of_one_model_that_may_differ_in_speed_are_left_to_cuda() {
        for clocks in [None, Some((1650, 5001))] {
            let cards = [card("T4", "0000:01:00.0"), Card { clocks, ..card("T4", "0000:02:00.0") }];
            assert_eq!(addresses(&cards, None, None), None);
            assert!(addresses(&cards, None, Some("PCI_BUS_ID")).is_some());
        }
    }

    #[test]
    fn mixed_models_are_predicted_only_where_speed_plays_no_part() {
        let cards = [card("T4", "0000:01:00.0"), card("A100", "0000:02:00.0")];
        assert_eq!(addresses(&cards, None, None), None);
        assert_eq!(addresses(&cards, Some("1"), Some("FASTEST_FIRST")), None);
        assert_eq!(addresses(&cards, Some("1"), Some("PCI_BUS_ID")).unwrap(), "0000:02:00.0");
        assert_eq!(addresses(&cards, Some("GPU-000001"), None).unwrap(), "0000:01:00.0");
        assert_eq!(addresses(&cards, Some("-1"), None).unwrap(), "");
    }

    #[test]
    fn mig_and_missing_facts_are_never_guessed() {
        let plain = card("A100", "0000:01:00.0");
        for card in [
            Card { slices: Some(Vec::new()), ..plain.clone() },
            Card { memory: None, ..plain.clone() },
            Card { compute: None, ..plain.clone() },
            Card { pci: None, ..plain.clone() },
            Card { is_odd: true, ..plain.clone() },
            Card { uuid: None, ..plain },
        ] {
            assert_eq!(addresses(&[card], None, None), None);
        }
    }
}
