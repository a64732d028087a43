//! Writes the items of `tensorflow::schema`: a static for each type, and a constant for each field.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use prost_reflect::{
    DescriptorPool, DynamicMessage, EnumDescriptor, EnumValueDescriptor, FieldDescriptor,
    FileDescriptor, Kind, MessageDescriptor, Value,
};

use crate::annotations::{self, option, text};

pub fn generate(pool: &DescriptorPool) -> String {
    let wanted = |file: FileDescriptor| !annotations::is_declared_in(file.name());
    let messages: Vec<_> = pool
        .all_messages()
        .filter(|message| wanted(message.parent_file()) && !message.is_map_entry())
        .collect();
    let enums = pool.all_enums().filter(|ty| wanted(ty.parent_file()));
    format!(
        "{}{}\n/// Every field, in a module named after its message.\n#[allow(dead_code, reason = \"one for every field\")] pub mod field {{\n{}}}\n",
        messages.iter().map(message_type).collect::<String>(),
        enums.map(|ty| enum_type(&ty)).collect::<String>(),
        messages.iter().map(field_constants).collect::<String>(),
    )
}

/// The fields are a static of their own, which guarantees each the one address it is compared by.
fn message_type(message: &MessageDescriptor) -> String {
    let (name, item) = (short_name(message.full_name()), static_name(message.full_name()));
    let fields: String = message.fields().map(|each| field(&each)).collect();
    let count = message.fields().len();
    let removed = entries(&message.options(), "removed_field").into_iter().map(|entry| {
        format!("Removed {{ name: {:?}, ended: {} }},", part(&entry, "name"), ending(&entry))
    });
    let removed: String = removed.collect();
    format!(
        "pub static {item}: MessageType = \
         MessageType {{ name: {name:?}, fields: &{item}_FIELDS, removed: &[{removed}] }};\n\
         static {item}_FIELDS: [Field; {count}] = [\n{fields}];\n"
    )
}

fn field_constants(message: &MessageDescriptor) -> String {
    let item = static_name(message.full_name());
    let constant = |(index, field): (usize, FieldDescriptor)| {
        let name = field.name().to_uppercase();
        format!("    pub const {name}: &schema::Field = &schema::{item}_FIELDS[{index}];\n")
    };
    let constants: String = message.fields().enumerate().map(constant).collect();
    format!(
        "pub mod {} {{\n    use crate::tensorflow::schema;\n{constants}}}\n",
        item.to_snake_case()
    )
}

fn field(field: &FieldDescriptor) -> String {
    let (name, number, options) = (field.name(), field.number(), field.options());
    let (kind, shape) = match field.kind() {
        Kind::Message(entry) if field.is_map() => {
            let key = scalar_name(&entry.map_entry_key_field().kind());
            (entry.map_entry_value_field().kind(), format!("Map(KeyType::{key})"))
        }
        kind if field.is_list() => (kind, "List".into()),
        kind if field.containing_oneof().is_some() => (kind, "Oneof".into()),
        kind => (kind, "Single".into()),
    };
    let ty = match &kind {
        Kind::Message(ty) => format!("Message(&{})", static_name(ty.full_name())),
        Kind::Enum(ty) => format!("Enum(&{})", static_name(ty.full_name())),
        scalar => scalar_name(scalar),
    };
    let unit = unit(field).map_or("None".into(), |unit| format!("Some(Unit::{unit})"));
    let since = text(&options, "since")
        .or_else(|| text(&field.parent_message().options(), "fields_since"))
        .unwrap_or_else(|| panic!("{} needs the option `since`", field.full_name()));
    let since = release(&since);
    let description = description(&field.parent_file(), field.path(), field.full_name());
    let default = text(&options, "omitted").unwrap_or_else(|| plain_default(field).into());
    let ended = ended(&options, "ended");
    let earlier = entries(&options, "earlier").into_iter().map(|entry| {
        let (last, text) = (release(&part(&entry, "last")), part(&entry, "text"));
        format!(
            "Earlier {{ releases: Releases {{ first: {since}, last: {last} }}, text: {text:?} }},"
        )
    });
    let earlier: String = earlier.collect();
    format!(
        "    Field {{ name: {name:?}, number: {number}, ty: Type::{ty}, shape: Shape::{shape}, \
         unit: {unit}, since: {since}, ended: {ended}, description: {description:?}, \
         default: {default:?}, earlier: &[{earlier}] }},\n"
    )
}

fn unit(field: &FieldDescriptor) -> Option<String> {
    let number = option(&field.options(), "unit")?.as_enum_number()?;
    let units = field.parent_pool().get_enum_by_name("tensorflow.Unit")?;
    Some(units.get_value(number)?.name().to_owned())
}

/// For a field whose zero value means no more than it says.
fn plain_default(field: &FieldDescriptor) -> &'static str {
    match field.kind() {
        _ if field.containing_oneof().is_some() => "The value is of another kind, or absent.",
        _ if field.is_list() || field.is_map() => "Empty.",
        Kind::String | Kind::Bytes => "Empty.",
        Kind::Bool => "Off.",
        Kind::Message(_) => "Each of its fields has its own default.",
        Kind::Enum(_) => panic!("{} needs the option `omitted`", field.full_name()),
        _ => "Zero.",
    }
}

fn enum_type(ty: &EnumDescriptor) -> String {
    let (name, item) = (short_name(ty.full_name()), static_name(ty.full_name()));
    let mut values: Vec<_> = ty.values().collect();
    values.sort_by(|a, b| a.path().cmp(b.path()));
    let values: String = values.iter().map(enum_value).collect();
    format!("pub static {item}: EnumType = EnumType {{ name: {name:?}, values: &[\n{values}] }};\n")
}

fn enum_value(value: &EnumValueDescriptor) -> String {
    let (name, number) = (value.name(), value.number());
    let since = text(&value.options(), "value_since")
        .or_else(|| text(&value.parent_enum().options(), "values_since"))
        .unwrap_or_else(|| panic!("{} needs the option `value_since`", value.full_name()));
    let since = release(&since);
    let description = description(&value.parent_file(), value.path(), value.full_name());
    let ended = ended(&value.options(), "value_ended");
    format!(
        "    EnumValue {{ name: {name:?}, number: {number}, since: {since}, ended: {ended}, \
         description: {description:?} }},\n"
    )
}

/// The messages in an option, whether it is repeated or not.
fn entries(options: &DynamicMessage, name: &str) -> Vec<DynamicMessage> {
    match option(options, name) {
        Some(Value::List(items)) => items.iter().filter_map(Value::as_message).cloned().collect(),
        Some(Value::Message(only)) => vec![only],
        _ => Vec::new(),
    }
}

fn part(entry: &DynamicMessage, name: &str) -> String {
    let text = entry.get_field_by_name(name).and_then(|text| Some(text.as_str()?.to_owned()));
    text.unwrap_or_else(|| panic!("options.proto should declare the string `{name}`"))
}

fn ended(options: &DynamicMessage, name: &str) -> String {
    entries(options, name).first().map_or("None".into(), |it| format!("Some(&{})", ending(it)))
}

fn ending(entry: &DynamicMessage) -> String {
    let (last, advice) = (release(&part(entry, "last")), part(entry, "advice"));
    format!("Ended {{ last: {last}, advice: {advice:?} }}")
}

fn description(file: &FileDescriptor, path: &[i32], name: &str) -> String {
    annotations::description(file, path)
        .unwrap_or_else(|| panic!("{name} needs a comment above it"))
}

fn release(text: &str) -> String {
    let (major, minor) = text.split_once('.').unwrap_or_else(|| panic!("{text:?} is no release"));
    format!("Release {{ major: {major}, minor: {minor} }}")
}

fn scalar_name(kind: &Kind) -> String {
    format!("{kind:?}").to_upper_camel_case()
}

fn short_name(full_name: &str) -> &str {
    full_name.trim_start_matches("tensorflow.")
}

fn static_name(full_name: &str) -> String {
    short_name(full_name).to_shouty_snake_case()
}
