//! What a cell holds, whichever of Arrow's several layouts it has.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, downcast_dictionary_array, downcast_integer_array};
use arrow_schema::{DataType, Field, FieldRef};

/// Strings, and the bytes that some writers keep strings as.
pub fn is_text(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, values) => is_text(values),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => true,
        kind => kind.is_string(),
    }
}

/// Strings that are JSON, which is how `datasets` stores messages that differ in their keys.
pub fn is_json(field: &Field) -> bool {
    field.data_type().is_string() && field.extension_type_name() == Some("arrow.json")
}

pub fn children(kind: &DataType) -> Vec<&FieldRef> {
    match kind {
        DataType::Struct(fields) => fields.iter().collect(),
        DataType::Union(fields, _) => fields.iter().map(|(_, field)| field).collect(),
        DataType::ListView(field) | DataType::LargeListView(field) | DataType::RunEndEncoded(_, field) => {
            vec![field]
        }
        kind => element(kind).into_iter().collect(),
    }
}

/// What a list has many of. A map is a list of entries.
pub fn element(kind: &DataType) -> Option<&FieldRef> {
    match kind {
        DataType::List(field)
        | DataType::LargeList(field)
        | DataType::FixedSizeList(field, _)
        | DataType::Map(field, _) => Some(field),
        _ => None,
    }
}

/// The values of a map that can be serialized as an object, since its keys are strings.
pub fn map_values(kind: &DataType) -> Option<&FieldRef> {
    let DataType::Map(entries, _) = kind else { return None };
    match children(entries.data_type())[..] {
        [keys, values] if keys.data_type().is_string() => Some(values),
        _ => None,
    }
}

pub fn holds_text(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, values) => holds_text(values),
        kind => is_text(kind) || children(kind).iter().any(|child| holds_text(child.data_type())),
    }
}

/// Whether there is text inside a type that is passed on without a look.
pub fn hides_text(kind: &DataType) -> bool {
    if matches!(kind, DataType::Struct(_)) || element(kind).is_some() {
        children(kind).iter().any(|child| hides_text(child.data_type()))
    } else {
        !is_text(kind) && holds_text(kind)
    }
}

pub fn is_null(array: &dyn Array, index: usize) -> bool {
    array.is_null(index) || array.data_type().is_null()
}

/// The bytes of a cell whose type [`is_text`].
pub fn bytes(array: &dyn Array, index: usize) -> Option<&[u8]> {
    if array.is_null(index) {
        return None;
    }
    Some(match array.data_type() {
        DataType::Binary => array.as_binary::<i32>().value(index),
        DataType::LargeBinary => array.as_binary::<i64>().value(index),
        DataType::BinaryView => array.as_binary_view().value(index),
        DataType::Dictionary(..) => {
            downcast_dictionary_array!(array => bytes(array.values(), array.key(index)?)?, _ => return None)
        }
        _ => string(array, index)?.as_bytes(),
    })
}

pub fn text(array: &dyn Array, index: usize) -> Option<&str> {
    if array.data_type().is_string() {
        string(array, index).filter(|_| array.is_valid(index))
    } else {
        std::str::from_utf8(bytes(array, index)?).ok()
    }
}

fn string(array: &dyn Array, index: usize) -> Option<&str> {
    match array.data_type() {
        DataType::Utf8 => Some(array.as_string::<i32>().value(index)),
        DataType::LargeUtf8 => Some(array.as_string::<i64>().value(index)),
        DataType::Utf8View => Some(array.as_string_view().value(index)),
        _ => None,
    }
}

pub fn integer(array: &dyn Array, index: usize) -> Option<i128> {
    downcast_integer_array!(array => Some(array.value(index).into()), _ => None)
}

/// The elements of all the lists in `array`.
pub fn elements(array: &dyn Array) -> Option<&dyn Array> {
    Some(match array.data_type() {
        DataType::List(_) => array.as_list::<i32>().values(),
        DataType::LargeList(_) => array.as_list::<i64>().values(),
        DataType::FixedSizeList(..) => array.as_fixed_size_list().values(),
        DataType::Map(..) => array.as_map().entries(),
        _ => return None,
    })
}

/// Which of the [`elements`] one list has.
pub fn span(array: &dyn Array, index: usize) -> Range<usize> {
    let small = |offsets: &[i32]| offsets[index] as usize..offsets[index + 1] as usize;
    match array.data_type() {
        DataType::List(_) => small(array.as_list::<i32>().value_offsets()),
        DataType::Map(..) => small(array.as_map().value_offsets()),
        DataType::LargeList(_) => {
            let offsets = array.as_list::<i64>().value_offsets();
            offsets[index] as usize..offsets[index + 1] as usize
        }
        &DataType::FixedSizeList(_, size) => index * size as usize..(index + 1) * size as usize,
        _ => 0..0,
    }
}
