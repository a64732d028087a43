//! From what the drivers report to the GPUs in CUDA's order, as pure functions.

use super::{Card, Mask, Visibility, cuda};
use crate::machine::Gpu;

/// What CUDA will show, or `None` where NVML's cards do not settle it.
pub fn predict(cards: &[Card], visibility: &Visibility) -> Option<Vec<Gpu>> {
    if cards.is_empty() || visibility.hides_everything() {
        return Some(Vec::new());
    }
    // The heuristic behind "fastest first" is not published, nor is the order of MIG slices.
    let model = |card: &Card| (card.name.clone(), card.memory, card.compute);
    let mixed = cards.iter().any(|card| model(card) != model(&cards[0]));
    let sliced = cards.iter().any(|card| card.slices.is_some());
    // NVML's totals are known to give CUDA's on Linux only.
    let unusual = visibility.under_mps || !cfg!(target_os = "linux");
    if (mixed && visibility.depends_on_speed()) || sliced || unusual {
        return None;
    }
    let mut cards: Vec<&Card> = cards.iter().collect();
    // A longer address has a larger domain.
    cards.sort_by_key(|card| card.pci.as_ref().map(|pci| (pci.len(), pci)));
    let uuids = cards.iter().map(|card| card.pci.as_ref().and(card.uuid.as_deref()));
    match visibility.apply(&uuids.collect::<Option<Vec<_>>>()?) {
        Mask::Shows(shown) => {
            shown.into_iter().enumerate().map(|(index, at)| whole(index, cards[at])).collect()
        }
        Mask::Repeats => Some(Vec::new()),
        Mask::Unclear => None,
    }
}

fn whole(index: usize, card: &Card) -> Option<Gpu> {
    Some(Gpu {
        index,
        name: card.name.clone(),
        uuid: card.uuid.clone(),
        pci: card.pci.clone(),
        memory: card.memory?,
        free: card.free.min(card.memory),
        compute: card.compute?,
        utilization: card.utilization,
        numa_node: None,
    })
}

/// CUDA's devices, with the facts that only NVML has.
pub fn join(devices: Vec<cuda::Device>, cards: &[Card]) -> Vec<Gpu> {
    devices.into_iter().enumerate().map(|(index, device)| joined(index, device, cards)).collect()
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
    };
    let by_uuid = cards.iter().find(|card| as_card.is_some() && card.uuid == as_card);
    match by_uuid.or_else(|| cards.iter().find(|card| card.holds(&gpu))) {
        Some(card) if card.slices.is_some() => {
            gpu.uuid = as_slice.filter(|_| by_uuid.is_none());
            gpu.free = card.slice(&gpu).and_then(|slice| slice.free);
        }
        Some(card) => {
            gpu.name = card.name.clone();
            gpu.uuid = card.uuid.clone().or(gpu.uuid);
            (gpu.free, gpu.utilization) = (card.free, card.utilization);
        }
        None => {}
    }
    Gpu { free: gpu.free.min(Some(gpu.memory)), ..gpu }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::base::Bytes;
    use crate::machine::Capability;

    fn card(name: &str, pci: &str) -> Card {
        Card {
            name: name.to_owned(),
            uuid: Some(format!("GPU-{}", pci.replace([':', '.'], ""))),
            pci: Some(pci.to_owned()),
            memory: Some(Bytes(16 << 30)),
            compute: Some(Capability { major: 8, minor: 0 }),
            ..Card::default()
        }
    }

    fn addresses(cards: &[Card], mask: Option<&str>, order: Option<&str>) -> Option<String> {
        let (mask, order) = (mask.map(str::to_owned), order.map(str::to_owned));
        let gpus = predict(cards, &Visibility { mask, order, under_mps: false })?;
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
            Card { uuid: None, ..plain },
        ] {
            assert_eq!(addresses(&[card], None, None), None);
        }
    }
}
