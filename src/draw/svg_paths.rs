//! The SVG path data for one role and paint style.

use std::fmt::{self, Formatter, Write};

/// XML parsers refuse very long attributes, so a path ends after about this many bytes.
const PATH_BYTES: usize = 1 << 16;
/// Up to this many specks (marks of a pixel or two) keep their shapes, for zooming in. They take
/// about 10 MB. With more, only the pixels that they cover are written, as horizontal runs.
const MAX_SHAPED_SPECKS: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub(super) struct SvgPaths {
    marks: PathData,
    specks: PathData,
    speck_count: usize,
    /// For each pixel, whether a speck lies on it.
    covered: Vec<bool>,
}

#[derive(Clone, Debug, Default)]
struct PathData {
    paths: Vec<String>,
    bytes: usize,
}

impl PathData {
    fn add(&mut self, write: impl FnOnce(&mut String)) {
        let mut path = self.paths.pop_if(|path| path.len() < PATH_BYTES).unwrap_or_default();
        let before = path.len();
        write(&mut path);
        self.bytes += path.len() - before;
        self.paths.push(path);
    }

    fn write(&self, f: &mut Formatter<'_>, attributes: &str) -> fmt::Result {
        self.paths.iter().try_for_each(|data| writeln!(f, r#"<path {attributes}d="{data}"/>"#))
    }
}

impl SvgPaths {
    pub fn bytes(&self) -> usize {
        self.marks.bytes + self.specks.bytes
    }

    pub fn add(&mut self, write: impl FnOnce(&mut String)) {
        self.marks.add(write);
    }

    /// Adds a mark that lies between two corners, in a drawing of this size. All are in pixels.
    pub fn add_speck(
        &mut self,
        [min, max]: [[f64; 2]; 2],
        size: [f64; 2],
        write: impl FnOnce(&mut String),
    ) {
        let [width, height] = size.map(|side| side as usize);
        self.covered.resize(width * height, false);
        let span = |axis: usize, side: usize| {
            (min[axis] as usize).min(side)..((max[axis] + 1.0) as usize).min(side)
        };
        for row in span(1, height) {
            span(0, width).for_each(|column| self.covered[row * width + column] = true);
        }
        self.speck_count = self.speck_count.saturating_add(1);
        if self.speck_count <= MAX_SHAPED_SPECKS {
            self.specks.add(write);
        } else {
            self.specks = PathData::default();
        }
    }

    pub fn write(&self, f: &mut Formatter<'_>, size: [f64; 2]) -> fmt::Result {
        self.marks.write(f, "")?;
        if self.speck_count <= MAX_SHAPED_SPECKS {
            return self.specks.write(f, "");
        }
        let mut runs = PathData::default();
        for (y, row) in self.covered.chunks(size[0] as usize).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                if run[0] {
                    runs.add(|path| _ = write!(path, "M{x} {y}.5h{}", run.len()));
                }
                x += run.len();
            }
        }
        runs.write(f, r#"stroke="currentColor" stroke-width="1" stroke-linecap="butt" "#)
    }
}
