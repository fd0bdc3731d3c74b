//! From bytes in whatever encoding an editor chose, to text with plain line ends.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::tiled::error::{Location, Result};
use crate::tiled::limits::{Budget, Limit};

pub fn decode<'a>(bytes: &'a [u8], file: &Location, budget: &mut Budget) -> Result<Cow<'a, str>> {
    budget.spend(Limit::FileBytes, bytes.len() as u64, file)?;
    if let [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] = bytes {
        return Err(file.unsupported("the file is UTF-32; save it as UTF-8"));
    }
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, is_broken) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
    budget.spend(Limit::FileBytes, text.len().saturating_sub(bytes.len()) as u64, file)?;
    let text = with_plain_line_ends(text);
    if is_broken {
        let line = super::Lines::new(&text).at(text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(file.at_line(line).invalid(format_args!("not valid {}", encoding.name())));
    }
    Ok(text)
}

/// The bytes outrank an XML declaration, which editors leave as it is when they convert a file.
fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => declared(bytes).unwrap_or(WINDOWS_1252),
    }
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let (_, rest) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let encoding = Encoding::for_label(rest.split(['"', '\'']).nth(1)?.as_bytes())?;
    (encoding != UTF_8 && encoding.is_ascii_compatible()).then_some(encoding)
}

fn with_plain_line_ends(mut text: Cow<'_, str>) -> Cow<'_, str> {
    // Some tools pad a file with NUL, or end it with DOS's end-of-file mark.
    let end = text.trim_end_matches(['\0', '\x1a']).len();
    if end < text.len() {
        text.to_mut().truncate(end);
    }
    if !text.contains('\r') {
        return text;
    }
    let mut plain = String::with_capacity(text.len());
    for (index, piece) in text.split('\r').enumerate() {
        if index > 0 && !piece.starts_with('\n') {
            plain.push('\n');
        }
        plain.push_str(piece);
    }
    plain.into()
}
