//! What must be known of a whole file before its first frame is searched.

use super::formats::Contents;
use super::options::Options;
use super::rows::Rows;
use crate::failure::Failure;

#[derive(Debug, Default)]
pub struct Survey {
    pub rows: usize,
    /// The most rows that come together in one frame.
    pub most_bodies: usize,
    /// Whether some id is not a whole number.
    pub has_text_ids: bool,
    first_heights: Vec<f64>,
    heights_vary: bool,
    leaves_the_plane: bool,
    is_tilted: bool,
}

impl Survey {
    pub fn add(&mut self, rows: &Rows) {
        self.rows += rows.lines.len();
        let longest = rows.frames.chunk_by(PartialEq::eq).map(<[_]>::len).max();
        self.most_bodies = self.most_bodies.max(longest.unwrap_or(rows.lines.len()));
        self.has_text_ids |= !rows.ids.are_whole_numbers();
        if self.first_heights.is_empty() {
            self.first_heights.extend(rows.heights.iter().filter_map(|column| column.first()));
        }
        self.heights_vary |= rows
            .heights
            .iter()
            .zip(&self.first_heights)
            .any(|(column, first)| column.iter().any(|height| height != first));
        self.leaves_the_plane |= rows.cells.values().any(|cell| cell.flattened().is_none());
        self.is_tilted |= rows.cells.values().any(|cell| cell.periods().is_none());
    }

    pub fn space(&self, contents: &Contents, options: &Options) -> Result<Space, Failure> {
        let uses_cells = options.wrap.is_none();
        let is_3d = contents.heights > 0
            && (options.is_3d || self.heights_vary || uses_cells && self.leaves_the_plane);
        if is_3d && options.wrap.as_ref().is_some_and(|wrap| wrap.ranges == 2) {
            return Err(Failure::in_file(
                &contents.file,
                "z varies; give --wrap a third range, or - for it, or give --2d to ignore z",
            ));
        }
        Ok(Space { is_3d, is_tilted: uses_cells && self.is_tilted })
    }
}

/// The space that a file is searched in.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub is_3d: bool,
    pub is_tilted: bool,
}
