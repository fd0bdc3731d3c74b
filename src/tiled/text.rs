//! Detects a file's text encoding and decodes it. The `hitgrid` command also compiles this file, to
//! read its own input files, so it imports nothing from the crate.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Why bytes could not be read as text.
#[derive(Debug)]
pub enum NotText {
    /// UTF-32, whose byte-order mark would otherwise pass for that of UTF-16.
    Utf32,
    /// The bytes break the rules of the named encoding. Lines count from 1.
    Malformed { encoding: &'static str, line: usize },
}

/// The text, with no byte-order mark and with LF for every kind of line end. A file that is
/// already in that form is borrowed.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    if let [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] = bytes {
        return Err(NotText::Utf32);
    }
    // A byte-order mark overrides the encoding that `decode` is called on.
    let (mut text, encoding, is_malformed) = encoding_of(bytes).decode(bytes);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if is_malformed {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.split('\n').count();
        return Err(NotText::Malformed { encoding: encoding.name(), line });
    }
    Ok(text)
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    /// The detector is far slower than the readers, so it sees only this much of a file.
    const SAMPLE_BYTES: usize = 1 << 16;
    /// A top-level domain, as a hint to the detector. A Western one makes it prefer Windows-1252
    /// when there are too few non-ASCII letters to decide.
    const WESTERN: &[u8] = b"fr";

    match (bytes, str::from_utf8(bytes)) {
        // The detector does not recognize UTF-16 without a byte-order mark.
        ([1..=255, 0, ..], _) => UTF_16LE,
        ([0, 1..=255, ..], _) => UTF_16BE,
        // Valid UTF-8 overrides the XML declaration, which editors leave unchanged when they
        // convert a file.
        (_, Ok(_)) => UTF_8,
        (_, Err(error)) => declared_in_xml(bytes).unwrap_or_else(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes[..bytes.len().min(error.valid_up_to() + SAMPLE_BYTES)], false);
            // Reject multi-byte guesses: the detector mistakes Windows-1252 such as "x (µm), y
            // (µm), r (µm)" for Chinese.
            let guess = detector.guess(Some(WESTERN), Utf8Detection::Deny);
            if guess.is_single_byte() { guess } else { WINDOWS_1252 }
        }),
    }
}

/// The code page that an XML declaration names. The XML parser cannot supply it, because it needs
/// text that is already decoded.
fn declared_in_xml(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let (_, rest) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let encoding = Encoding::for_label(rest.split(['"', '\'']).nth(1)?.as_bytes())?;
    (encoding != UTF_8 && encoding.is_ascii_compatible()).then_some(encoding)
}
