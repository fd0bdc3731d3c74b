//! Fitting `f64` coordinates into `f32`, by moving the origin where that keeps more detail.

use hitgrid::MAX_COORDINATE;

/// The origin moves only if that divides the rounding error by this much. Centering an ordinary
/// file gains about a factor of two, which is not worth changing how its numbers round.
const LEAST_GAIN: f64 = 4.0;
/// Rounding by more than this share of a body's size counts as lost detail.
const NOTICEABLE: f64 = 1e-4;
/// How many rows a median is taken from.
const SAMPLE_ROWS: usize = 4096;

/// A coordinate that `f32` could not hold.
#[derive(Clone, Copy, Debug)]
pub struct PrecisionLoss {
    pub row: usize,
    pub value: f64,
    pub error: f64,
}

/// The coordinates on one axis: a column of centers, or the two columns of edges.
pub struct Axis<'a, F> {
    columns: &'a [&'a [f64]],
    size_of_row: F,
    /// Stands in for the size of a body that has none.
    usual_size: f64,
}

impl<'a, F: Fn(usize) -> f64> Axis<'a, F> {
    pub fn new(columns: &'a [&'a [f64]], size_of_row: F) -> Self {
        let sizes = sampled(columns[0].len()).map(&size_of_row).filter(|&size| size > 0.0);
        Self { columns, usual_size: median(sizes).unwrap_or(1.0), size_of_row }
    }

    /// Chooses the origin: a whole number to subtract from each coordinate.
    pub fn best_origin(&self) -> f64 {
        let mut best = (0.0, self.total_loss(0.0) / LEAST_GAIN);
        if best.1 == 0.0 {
            return 0.0;
        }
        let (least, most) = self.values().fold((f64::MAX, f64::MIN), |(low, high), (_, value)| {
            (low.min(value), high.max(value))
        });
        let first = self.columns[0];
        let typical = median(sampled(first.len()).map(|row| first[row])).unwrap_or(0.0);
        for origin in [typical.round(), ((least + most) / 2.0).round()] {
            let fits = (most - origin).max(origin - least) <= f64::from(MAX_COORDINATE);
            let loss = self.total_loss(origin);
            if fits && loss < best.1 {
                best = (origin, loss);
            }
        }
        best.0
    }

    /// The first coordinate that loses detail with this origin.
    pub fn first_loss(&self, origin: f64) -> Option<PrecisionLoss> {
        // A file written from `f32` values holds their shortest decimal forms, and loses nothing.
        let was_f32 = |value: f64| origin == 0.0 && (value as f32).to_string().parse() == Ok(value);
        self.values()
            .map(|(row, value)| PrecisionLoss { row, value, error: rounding_error(value - origin) })
            .find(|loss| loss.error > NOTICEABLE * self.size(loss.row) && !was_f32(loss.value))
    }

    fn total_loss(&self, origin: f64) -> f64 {
        self.values().map(|(row, value)| rounding_error(value - origin) / self.size(row)).sum()
    }

    fn size(&self, row: usize) -> f64 {
        Some((self.size_of_row)(row)).filter(|&size| size > 0.0).unwrap_or(self.usual_size)
    }

    fn values(&self) -> impl Iterator<Item = (usize, f64)> {
        self.columns.iter().flat_map(|column| column.iter().copied().enumerate())
    }
}

fn rounding_error(value: f64) -> f64 {
    (f64::from(value as f32) - value).abs()
}

fn sampled(rows: usize) -> impl Iterator<Item = usize> {
    (0..rows).step_by(rows.div_ceil(SAMPLE_ROWS).max(1))
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
