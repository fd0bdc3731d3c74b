//! Formats numbers for people to read. The `targets` benchmark shares this file.

/// A count with its thousands marked.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A time to three significant digits.
pub fn milliseconds(ms: f64) -> String {
    format!("{ms:.*}", (2.0 - ms.log10().floor()).clamp(0.0, 6.0) as usize)
}
