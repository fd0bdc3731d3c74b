//! NumPy's `.npy`: an array with a row for each body, or a stack of such arrays with one for each frame.

use std::io::{self, BufRead, BufReader, Read};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{Contents, Framing, Row, RowReader};
use crate::bodies::fields::{Cells, Fields};
use crate::bodies::frames::FrameNumber;
use crate::bodies::options::Options;
use crate::bodies::schema::{FRAME, POSITION_NAMES};
use crate::failure::{Failure, quoted};
use crate::table::{Field, MAX_COLUMNS, Name};

/// An array in Fortran's order has no row in one piece, so it is read whole.
const MAX_FORTRAN_BYTES: u64 = 1 << 32;
const MAX_ROW_BYTES: u64 = 1 << 20;

/// One number of a row.
#[derive(Clone, Copy)]
struct Element {
    offset: usize,
    size: usize,
    kind: TypeChar,
    is_big_endian: bool,
}

impl Element {
    fn of(dtype: &DType, offset: usize) -> Option<Self> {
        let DType::Plain(plain) = dtype else { return None };
        let (size, kind) = (plain.size_field() as usize, plain.type_char());
        let is_number = matches!(
            (kind, size),
            (TypeChar::Float, 4 | 8) | (TypeChar::Int | TypeChar::Uint, 1..=8)
        );
        is_number.then(|| Self {
            offset,
            size,
            kind,
            is_big_endian: plain.endianness() == Endianness::Big,
        })
    }

    /// The number, if it is an integer, and the nearest `f64`.
    fn read(self, row: &[u8]) -> (Option<i128>, f64) {
        let mut bytes = [0; 8];
        bytes[..self.size].copy_from_slice(&row[self.offset..][..self.size]);
        if self.is_big_endian {
            bytes[..self.size].reverse();
        }
        let (bits, spare) = (u64::from_le_bytes(bytes), 64 - 8 * self.size);
        let whole = match (self.kind, self.size) {
            (TypeChar::Float, 4) => return (None, f32::from_bits(bits as u32).into()),
            (TypeChar::Float, _) => return (None, f64::from_bits(bits)),
            (TypeChar::Int, _) => i128::from((bits << spare).cast_signed() >> spare),
            _ => bits.into(),
        };
        (Some(whole), whole as f64)
    }
}

/// How an array's bytes make rows.
struct Layout {
    /// A structured array names its columns.
    names: Option<Vec<Name>>,
    /// `None` for a column that holds no number.
    elements: Vec<Option<Element>>,
    row_bytes: usize,
    frames: Option<u64>,
    rows_in_frame: u64,
}

impl Layout {
    fn of(header: &NpyHeader) -> Result<Self, String> {
        let (dtype, mut shape) = (header.dtype(), header.shape().to_vec());
        let size = |dtype: &DType| {
            dtype.num_bytes().ok_or("the array holds Python objects; save an array of numbers")
        };
        let width = if matches!(dtype, DType::Record(_)) { 1 } else { shape.pop().unwrap_or(0) };
        let row_bytes = (size(&dtype)? as u64).saturating_mul(width);
        let (frames, rows_in_frame) = match shape[..] {
            _ if width > MAX_COLUMNS as u64 || !(1..=MAX_ROW_BYTES).contains(&row_bytes) => None,
            [rows] => Some((None, rows)),
            [frames, rows] => Some((Some(frames), rows)),
            _ => None,
        }
        .ok_or_else(|| {
            format!(
                "expected the shape (bodies, columns) or (frames, bodies, columns), but found {:?}",
                header.shape()
            )
        })?;
        let (mut names, mut elements, mut offset) = (None::<Vec<Name>>, Vec::new(), 0);
        if let DType::Record(fields) = &dtype {
            for field in fields {
                let names = names.get_or_insert_default();
                match &field.dtype {
                    DType::Array(count @ 2..=3, axis)
                        if POSITION_NAMES.contains(&field.name.to_lowercase().as_str()) =>
                    {
                        for (at, name) in
                            ["x", "y", "z"].into_iter().take(*count as usize).enumerate()
                        {
                            names.push(Name::new(name));
                            elements.push(Element::of(axis, offset + at * size(axis)?));
                        }
                    }
                    dtype => {
                        names.push(Name::new(&field.name));
                        elements.push(Element::of(dtype, offset));
                    }
                }
                offset += size(&field.dtype)?;
            }
        } else {
            elements.extend(
                (0..width).map(|column| Element::of(&dtype, (column * row_bytes / width) as usize)),
            );
        }
        Ok(Self { names, elements, row_bytes: row_bytes as usize, frames, rows_in_frame })
    }

    fn rows(&self) -> u64 {
        self.frames.unwrap_or(1).saturating_mul(self.rows_in_frame)
    }

    fn names(&self, options: &Options) -> Result<Vec<Name>, String> {
        let (width, has_size) = (self.elements.len(), options.radius.or(options.within).is_some());
        let axes = (has_size && width <= 3)
            .then(|| ["x", "y", "z"][..width].iter().map(|axis| Name::new(axis)).collect());
        match options.names().or(self.names.clone()).or(axes) {
            Some(names) if names.len() == width => Ok(names),
            Some(names) => {
                Err(format!("--columns names {} fields and the array has {width}", names.len()))
            }
            None => Err(format!(
                "the array's {width} columns have no names; give --columns, such as --columns x,y,radius, or --within \
                 or --radius if they are only coordinates; each body must be a row, so transpose an array that has a row for each axis"
            )),
        }
    }
}

pub struct Array {
    source: BufReader<Box<dyn Read>>,
    /// All of an array in Fortran's order.
    whole: Option<Vec<u8>>,
    layout: Layout,
    fields: Fields,
    frame: Option<Field>,
    row: CurrentRow,
    rows_read: u64,
}

struct CurrentRow {
    contents: Contents,
    elements: Vec<Option<Element>>,
    bytes: Vec<u8>,
    number: u64,
    text: String,
}

impl CurrentRow {
    fn value(&self, field: Field) -> Result<(Option<i128>, f64), Failure> {
        let refusal =
            || self.error(format!("{} is not an integer, a float32 or a float64", field.name));
        match self.elements[field.position].ok_or_else(refusal)?.read(&self.bytes) {
            (_, value) if !value.is_finite() => {
                Err(self.error(format!("{} is {value}, which is not a finite number", field.name)))
            }
            number => Ok(number),
        }
    }
}

impl Cells for CurrentRow {
    fn number(&mut self, field: Field) -> Result<f64, Failure> {
        Ok(self.value(field)?.1)
    }

    fn text(&mut self, field: Field) -> Result<&str, Failure> {
        let (whole, value) = self.value(field)?;
        self.text = whole.map_or_else(|| value.to_string(), |whole| whole.to_string());
        Ok(&self.text)
    }

    fn error(&self, cause: String) -> Failure {
        self.contents.error(self.number, cause)
    }
}

impl Array {
    pub fn open(file: &str, bytes: Box<dyn Read>, options: &Options) -> Result<Self, Failure> {
        let (mut source, refusal) =
            (BufReader::new(bytes), |cause: String| Failure::in_file(file, cause));
        let header = NpyHeader::from_reader(&mut source).map_err(|error| {
            refusal(format!("this .npy file has a bad header: {}", quoted(&error.to_string())))
        })?;
        let layout = Layout::of(&header).map_err(refusal)?;
        let names = layout.names(options).map_err(refusal)?;
        let (fields, frame) =
            (Fields::of(&names, options).map_err(refusal)?, FRAME.find(&names).map_err(refusal)?);
        let framing = match (frame, layout.frames) {
            (Some(_), _) => Framing::ByRow,
            (None, Some(_)) => Framing::Whole,
            (None, None) => Framing::OneFrame,
        };
        let mut whole = None;
        if header.order() == Order::Fortran {
            let length = layout.rows().saturating_mul(layout.row_bytes as u64);
            if length > MAX_FORTRAN_BYTES {
                return Err(refusal("an array of over 4 GiB must be in C's order; save numpy.ascontiguousarray of it".into()));
            }
            let read = source.by_ref().take(length).read_to_end(whole.insert(Vec::new()));
            if read.map_err(|error| refusal(error.to_string()))? as u64 != length {
                return Err(refusal("the file ends before its array does".into()));
            }
        }
        let contents = Contents { is_array: true, ..Contents::new(file, &fields, framing) };
        let (elements, bytes) = (layout.elements.clone(), vec![0; layout.row_bytes]);
        let row = CurrentRow { contents, elements, bytes, number: 0, text: String::new() };
        Ok(Self { source, whole, layout, fields, frame, row, rows_read: 0 })
    }

    fn fetch(&mut self) -> io::Result<()> {
        let Some(whole) = &self.whole else { return self.source.read_exact(&mut self.row.bytes) };
        let Layout { ref names, ref elements, row_bytes, frames, rows_in_frame } = self.layout;
        // In Fortran's order, the frame varies fastest, then the body, and then the column.
        let first =
            self.rows_read / rows_in_frame + frames.unwrap_or(1) * (self.rows_read % rows_in_frame);
        let size = if names.is_some() { row_bytes } else { row_bytes / elements.len() };
        for (column, bytes) in (0..).zip(self.row.bytes.chunks_mut(size)) {
            bytes.copy_from_slice(
                &whole[(first + column * self.layout.rows()) as usize * size..][..size],
            );
        }
        Ok(())
    }
}

impl RowReader for Array {
    fn contents(&self) -> Contents {
        self.row.contents.clone()
    }

    fn advance(&mut self, row: &mut Row) -> Result<bool, Failure> {
        (self.row.number, row.line) = (self.rows_read, self.rows_read);
        if self.rows_read == self.layout.rows() {
            return match self
                .source
                .fill_buf()
                .map_err(|error| self.row.error(error.to_string()))?
            {
                [] => Ok(false),
                _ => Err(self.row.error(
                    "more follows the array; stack the frames with numpy.stack, and save them once"
                        .into(),
                )),
            };
        }
        self.fetch().map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                self.row.error("the file ends before its array does".into())
            }
            _ => self.row.error(error.to_string()),
        })?;
        row.frame = match self.frame.map(|field| self.row.value(field)).transpose()? {
            Some((whole, value)) => whole
                .and_then(|whole| whole.try_into().ok())
                .map_or(FrameNumber::of(value), FrameNumber::Whole),
            None => FrameNumber::Whole((self.rows_read / self.layout.rows_in_frame) as i64),
        };
        self.rows_read += 1;
        self.fields.read(&mut self.row, row).map(|()| true)
    }
}
