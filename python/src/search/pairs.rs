//! Lists of pairs, written straight into their arrays.

use hitgrid::{Pair, PairKind, PointPair, PointSearch, SphereContact};
use pyo3::prelude::*;

use super::intp;
use super::request::{Float, Sets};
use crate::arrays::{self, Array};

/// The rows of a result that are yet to be written: indices, and maybe a vector and a length for each.
struct Rows<'a, const D: usize, Out> {
    pairs: &'a mut [[isize; 2]],
    vectors: &'a mut [[Out; D]],
    lengths: &'a mut [Out],
}

impl<const D: usize, Out> Rows<'_, D, Out> {
    /// The first rows, or as many as there are.
    fn take(&mut self, len: usize) -> Self {
        fn take<'a, Item>(rest: &mut &'a mut [Item], len: usize) -> &'a mut [Item] {
            rest.split_off_mut(..len.min(rest.len())).unwrap_or_default()
        }
        Self {
            pairs: take(&mut self.pairs, len),
            vectors: take(&mut self.vectors, len),
            lengths: take(&mut self.lengths, len),
        }
    }
}

pub fn pairs<'py, const D: usize, T: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
) -> PyResult<Vec<Array<'py>>> {
    let detail = None::<fn(&Pair) -> ([T; D], T)>;
    fill::<D, T, T, _>(py, sets, search, |pair: &Pair| [intp(pair.a), intp(pair.b)], detail)
}

pub fn offsets<'py, const D: usize, T: Float, Out: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
) -> PyResult<Vec<Array<'py>>> {
    let detail = |pair: &PointPair<D, T>| (pair.offset, pair.distance);
    fill::<D, T, Out, _>(
        py,
        sets,
        search,
        |pair: &PointPair<D, T>| [intp(pair.a), intp(pair.b)],
        Some(detail),
    )
}

pub fn contacts<'py, const D: usize, T: Float, Out: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
) -> PyResult<Vec<Array<'py>>> {
    let detail = |contact: &SphereContact<D, T>| (contact.normal, contact.depth);
    fill::<D, T, Out, _>(
        py,
        sets,
        search,
        |contact: &SphereContact<D, T>| [intp(contact.a), intp(contact.b)],
        Some(detail),
    )
}

/// The arrays are made for an estimate of the count, and cut to size afterward. In the rare case that the
/// estimate was too low, the search runs again.
fn fill<'py, const D: usize, T: Float, Out: Float, Item: PairKind<D, T>>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
    indices: impl Fn(&Item) -> [isize; 2] + Sync,
    detail: Option<impl Fn(&Item) -> ([T; D], T) + Sync>,
) -> PyResult<Vec<Array<'py>>> {
    let write = |rows: Rows<'_, D, Out>, items: &[Item]| {
        rows.pairs.iter_mut().zip(items).for_each(|(row, item)| *row = indices(item));
        let Some(detail) = &detail else { return };
        for ((vector, length), (along, long)) in
            rows.vectors.iter_mut().zip(rows.lengths).zip(items.iter().map(detail))
        {
            (*vector, *length) = (along.map(Out::of), Out::of(long));
        }
    };
    let mut near = sets.sort(py, search)?;
    let mut capacity = sets.run(py, || near.estimate_pairs())?;
    loop {
        let mut pairs = arrays::empty(py, &[capacity, 2])?;
        let mut more = match detail {
            Some(_) => vec![arrays::empty(py, &[capacity, D])?, arrays::empty(py, &[capacity])?],
            None => Vec::new(),
        };
        let (vectors, lengths) = match &mut more[..] {
            [vectors, lengths] => {
                (vectors.as_slice_mut()?.as_chunks_mut().0, lengths.as_slice_mut()?)
            }
            _ => Default::default(),
        };
        let mut rest = Rows { pairs: pairs.as_slice_mut()?.as_chunks_mut().0, vectors, lengths };
        let count = sets.run(py, || near.stream(|len| rest.take(len), write))?;
        if count <= capacity {
            let more = more.into_iter().map(|array| arrays::truncated(array, count));
            return std::iter::once(arrays::truncated(pairs, count)).chain(more).collect();
        }
        capacity = count;
    }
}
