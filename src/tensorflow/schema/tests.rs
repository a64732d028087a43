use prost_reflect::{DescriptorPool, Kind};

use super::*;

fn messages() -> Vec<&'static MessageType> {
    let mut found = vec![&CONFIG_PROTO, &RUN_OPTIONS];
    let mut next = 0;
    while let Some(&message) = found.get(next) {
        for field in message.fields {
            if let Type::Message(child) = field.ty
                && !found.contains(&child)
            {
                found.push(child);
            }
        }
        next += 1;
    }
    found
}

fn fields() -> impl Iterator<Item = &'static Field> {
    messages().into_iter().flat_map(|message| message.fields)
}

fn enums() -> impl Iterator<Item = &'static EnumType> {
    fields().filter_map(|field| if let Type::Enum(ty) = field.ty { Some(ty) } else { None })
}

#[test]
fn fields_ascend_by_number() {
    for message in messages() {
        assert!(message.fields.is_sorted_by(|a, b| a.number < b.number), "{message:?}");
    }
}

#[test]
fn enums_start_with_zero_and_keep_their_order() {
    assert!(enums().all(|ty| ty.values[0].number == 0));
    let names = OPTIMIZER_OPTIONS_GLOBAL_JIT_LEVEL.values.iter().map(|value| value.name);
    assert_eq!(names.collect::<Vec<_>>(), ["DEFAULT", "OFF", "ON_1", "ON_2"]);
}

#[test]
fn a_constant_is_the_field_that_lookup_finds() {
    assert_eq!(CONFIG_PROTO.field("device_count"), Some(field::config_proto::DEVICE_COUNT));
    assert_eq!(JOB_DEF.field("name"), Some(field::job_def::NAME));
    assert_ne!(field::job_def::NAME, field::coordinated_job::NAME);
}

#[test]
fn a_field_has_the_unit_that_its_name_ends_in() {
    for field in fields() {
        let unit = match field.name.rsplit('_').next() {
            Some("ms" | "msecs") => Some(Unit::MILLISECOND),
            Some("usecs") => Some(Unit::MICROSECOND),
            Some("bytes") => Some(Unit::BYTE),
            Some("mb") => Some(Unit::MEBIBYTE),
            _ => None,
        };
        assert_eq!(field.unit, unit, "{field:?}");
    }
}

#[test]
fn a_release_comes_from_the_field_or_else_from_its_message() {
    assert_eq!(field::config_proto::PLUGGABLE_DEVICE_OPTIONS.since.to_string(), "2.18");
    assert_eq!(field::config_proto::GPU_OPTIONS.since.to_string(), "1.0");
    assert!(fields().all(|field| field.since <= Release::NEWEST));
    assert!(enums().flat_map(|ty| ty.values).all(|value| value.since <= Release::NEWEST));
}

#[test]
fn descriptions_and_defaults_are_sentences_on_one_line() {
    let of_fields = fields().flat_map(|field| [field.description, field.default]);
    let of_values = enums().flat_map(|ty| ty.values).map(|value| value.description);
    for text in of_fields.chain(of_values) {
        assert!(text.ends_with('.') && !text.contains('\n') && !text.contains("  "), "{text:?}");
    }
}

#[test]
fn a_removed_name_is_not_also_current() {
    for message in messages() {
        assert!(message.removed.iter().all(|gone| message.field(gone.name).is_none()));
    }
    let gone = field::coordination_service_config::COORDINATED_JOBS.ended.unwrap();
    assert_eq!(gone.last.to_string(), "2.10");
    assert!(gone.advice.contains("coordinated_job_list"));
}

/// The descriptors are held against TensorFlow's in `tests/tensorflow/test_schema.py`.
#[test]
fn the_tables_agree_with_the_descriptors() {
    let pool = DescriptorPool::decode(DESCRIPTOR_SET).unwrap();
    assert_eq!(pool.all_messages().filter(|ty| !ty.is_map_entry()).count(), messages().len());
    for message in messages() {
        let described = pool.get_message_by_name(&format!("tensorflow.{}", message.name)).unwrap();
        assert_eq!(described.fields().len(), message.fields.len());
        assert!(described.oneofs().len() <= 1, "`Shape::Oneof` cannot tell two apart");
        for field in message.fields {
            let described = described.get_field(field.number).unwrap();
            assert_eq!(described.name(), field.name);
            assert_eq!(described.is_list(), field.shape == Shape::List);
            assert_eq!(described.containing_oneof().is_some(), field.shape == Shape::Oneof);
            let kind = match described.kind() {
                Kind::Message(entry) if described.is_map() => entry.map_entry_value_field().kind(),
                kind => kind,
            };
            let expected = match field.ty {
                Type::Message(ty) => format!("tensorflow.{}", ty.name),
                Type::Enum(ty) => format!("tensorflow.{}", ty.name),
                scalar => format!("{scalar:?}").to_lowercase(),
            };
            assert_eq!(format!("{kind:?}"), expected, "{field:?}");
        }
    }
}
