//! Makes Parquet and Arrow files, and reads them back.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, Float64Array, Int64Array, ListArray, RecordBatch, StringArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::Field;
use arrow_select::concat::concat_batches;
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

/// One name for each container.
pub const NAMES: [&str; 3] = ["a.parquet", "a.arrow", "a.feather"];
/// How many rows a row group or a batch has.
pub const GROUP: usize = 40;

pub fn strings(texts: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(texts.to_vec()))
}

pub fn table(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn flat(replies: &[&str]) -> RecordBatch {
    let ids = Int64Array::from_iter_values((0..replies.len() as i64).map(|row| row + 100));
    table(vec![("id", Arc::new(ids)), ("response", strings(replies))])
}

/// Lists of `each` structs with these members.
pub fn lists(each: usize, members: Vec<(&str, ArrayRef)>) -> ArrayRef {
    let structs: ArrayRef = Arc::new(StructArray::try_from(members).unwrap());
    let field = Arc::new(Field::new_list_field(structs.data_type().clone(), true));
    Arc::new(ListArray::new(
        field,
        OffsetBuffer::from_lengths(vec![each; structs.len() / each]),
        structs,
        None,
    ))
}

/// The user says the same as the model.
pub fn conversations(replies: &[&str]) -> RecordBatch {
    let texts: Vec<_> = replies.iter().flat_map(|&reply| [reply; 2]).collect();
    let weights = Float64Array::from_iter_values((0..texts.len()).map(|turn| turn as f64 / 3.0));
    let roles = strings(&["user", "assistant"].repeat(replies.len()));
    table(vec![(
        "messages",
        lists(2, vec![("role", roles), ("content", strings(&texts)), ("weight", Arc::new(weights))]),
    )])
}

pub fn file(name: &str, table: &RecordBatch) -> Vec<u8> {
    let rows = table.num_rows();
    let groups = (0..rows).step_by(GROUP).map(|start| table.slice(start, GROUP.min(rows - start)));
    let mut bytes = Vec::new();
    if name.ends_with(".parquet") {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = ArrowWriter::try_new(&mut bytes, table.schema(), Some(properties)).unwrap();
        groups.for_each(|group| writer.write(&group).and_then(|()| writer.flush()).unwrap());
        writer.close().unwrap();
    } else if name.ends_with(".arrow") {
        let mut writer = StreamWriter::try_new(&mut bytes, &table.schema()).unwrap();
        groups.for_each(|group| writer.write(&group).unwrap());
        writer.finish().unwrap();
    } else {
        let mut writer = FileWriter::try_new(&mut bytes, &table.schema()).unwrap();
        groups.for_each(|group| writer.write(&group).unwrap());
        writer.finish().unwrap();
    }
    bytes
}

pub fn read(bytes: &[u8]) -> RecordBatch {
    let (schema, batches): (_, Result<Vec<_>, _>) = if bytes.starts_with(b"PAR1") {
        let builder = ParquetRecordBatchReaderBuilder::try_new(Bytes::copy_from_slice(bytes)).unwrap();
        (builder.schema().clone(), builder.build().unwrap().collect())
    } else if bytes.starts_with(b"ARROW1") {
        let reader = FileReader::try_new(std::io::Cursor::new(bytes), None).unwrap();
        (reader.schema(), reader.collect())
    } else {
        let reader = StreamReader::try_new(bytes, None).unwrap();
        (reader.schema(), reader.collect())
    };
    concat_batches(&schema, &batches.unwrap()).unwrap()
}

/// The values at a path such as `messages.content`, through any lists.
pub fn leaf(table: &RecordBatch, path: &str) -> ArrayRef {
    path.split('.').fold(Arc::new(StructArray::from(table.clone())), |array: ArrayRef, name| {
        let member = array.as_struct().column_by_name(name).unwrap_or_else(|| panic!("no {name}"));
        member.as_list_opt::<i32>().map_or(member, |list| list.values()).clone()
    })
}

/// A null is `-`.
pub fn texts(table: &RecordBatch, path: &str) -> Vec<String> {
    leaf(table, path).as_string::<i32>().iter().map(|text| text.unwrap_or("-").to_owned()).collect()
}
