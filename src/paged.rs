//! A vector whose clones can share memory, page by page, with copy on write.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use crate::scratch::{clone_by_field, keep_headroom};
use crate::simd::prefetch;

/// In bytes. An edit of shared items copies one page and the table of pages, and at a million
/// bodies this size keeps both to some tens of microseconds.
const PAGE_SIZE: usize = 16 << 10;

/// A vector that is either flat or paged. A flat one, the default, is a plain `Vec`. A
/// [paged](Self::shared) one moves its older items into pages, which its clones share until they
/// are changed.
#[derive(Debug)]
pub(crate) struct PagedVec<T> {
    /// The items after the pages.
    tail: Vec<T>,
    /// How many items the pages hold.
    paged_len: usize,
    /// None if it is flat.
    pages: Option<Arc<Vec<Arc<[T]>>>>,
}
clone_by_field!(<T> PagedVec<T> { tail, paged_len, pages });

impl<T> Default for PagedVec<T> {
    fn default() -> Self {
        Self { tail: Vec::new(), paged_len: 0, pages: None }
    }
}

impl<T: Clone> PagedVec<T> {
    const PAGE_LEN: usize = 1 << (PAGE_SIZE / size_of::<T>()).ilog2();

    /// An empty vector that is paged if `shared`, and flat otherwise.
    pub fn shared(shared: bool) -> Self {
        Self { pages: shared.then(Arc::default), ..Self::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.paged_len + self.tail.len()
    }

    /// The items of a flat vector.
    #[inline]
    pub fn flat(&self) -> &[T] {
        debug_assert!(self.pages.is_none());
        &self.tail
    }

    #[inline]
    pub fn flat_mut(&mut self) -> &mut [T] {
        debug_assert!(self.pages.is_none());
        &mut self.tail
    }

    /// For a flat vector, this costs only the usual bounds check.
    #[inline(always)]
    pub fn get(&self, at: usize) -> Option<&T> {
        match self.tail.get(at.wrapping_sub(self.paged_len)) {
            None => self.pages.as_ref()?.get(at / Self::PAGE_LEN)?.get(at % Self::PAGE_LEN),
            item => item,
        }
    }

    /// Prefetches the cache line of an item.
    #[inline(always)]
    pub fn prefetch(&self, at: usize) {
        if self.paged_len == 0 {
            prefetch(&self.tail, at);
        } else if let Some(item) = self.get(at) {
            prefetch(std::slice::from_ref(item), 0);
        }
    }

    /// The items in order, a page at a time.
    pub fn slices(&self) -> impl Iterator<Item = &[T]> {
        let pages = self.pages.iter().flat_map(|pages| pages.iter());
        pages.map(|page| &page[..]).chain([&self.tail[..]])
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.slices().flatten()
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        // A page is left in the tail, so that pushing and popping at its edge copies nothing.
        if let Some(pages) = &mut self.pages
            && self.tail.len() == 2 * Self::PAGE_LEN
        {
            Arc::make_mut(pages).push(self.tail.drain(..Self::PAGE_LEN).collect());
            self.paged_len += Self::PAGE_LEN;
        }
        self.tail.push(item);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        if self.tail.is_empty() && self.paged_len > 0 {
            self.tail.extend_from_slice(&Arc::make_mut(self.pages.as_mut()?).pop()?);
            self.paged_len -= Self::PAGE_LEN;
        }
        self.tail.pop()
    }

    #[inline(always)]
    pub fn swap_remove(&mut self, at: usize) -> T {
        if self.pages.is_none() { self.tail.swap_remove(at) } else { self.swap_remove_paged(at) }
    }

    #[inline(never)]
    fn swap_remove_paged(&mut self, at: usize) -> T {
        let last = self.pop().expect("the item exists");
        if at == self.len() { last } else { std::mem::replace(&mut self[at], last) }
    }

    /// Lengthens it to at least `len` items.
    pub fn fill_to(&mut self, len: usize, item: T) {
        match self.pages {
            Some(_) => (self.len()..len).for_each(|_| self.push(item.clone())),
            None => self.tail.resize(len.max(self.tail.len()), item),
        }
    }

    pub fn clear(&mut self) {
        self.tail.clear();
        self.paged_len = 0;
        self.pages = self.pages.as_ref().map(|_| Arc::default());
    }

    /// As [`keep_headroom`].
    pub fn keep_headroom(&mut self) {
        keep_headroom(&mut self.tail);
    }

    #[inline(never)]
    fn paged_mut(&mut self, at: usize) -> &mut T {
        let pages = Arc::make_mut(self.pages.as_mut().expect("the item exists"));
        &mut Arc::make_mut(&mut pages[at / Self::PAGE_LEN])[at % Self::PAGE_LEN]
    }
}

impl<T: Clone> Extend<T> for PagedVec<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T: Clone> Index<usize> for PagedVec<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: usize) -> &T {
        self.get(at).expect("the item exists")
    }
}

impl<T: Clone> IndexMut<usize> for PagedVec<T> {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut T {
        match at.wrapping_sub(self.paged_len) {
            in_tail if in_tail < self.tail.len() => &mut self.tail[in_tail],
            _ => self.paged_mut(at),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::digest;

    /// Large enough that a page holds only 16.
    type Item = [u32; 256];

    #[test]
    fn it_and_its_clones_each_act_as_a_vector_of_their_own() {
        for shared in [false, true] {
            let mut copies = vec![(PagedVec::<Item>::shared(shared), Vec::new()); 3];
            for step in 0..3000 {
                let random = |stream, below: usize| digest([step, stream, 0]) as usize % below;
                let (paged, plain) = &mut copies[random(0, 3)];
                let at = random(1, plain.len().max(1));
                match random(2, 20) {
                    0 => copies[random(3, 3)] = (paged.clone(), plain.clone()),
                    1..4 if !plain.is_empty() => {
                        (paged[at], plain[at]) = ([step; 256], [step; 256])
                    }
                    // The vectors grow for the first half, and shrink to nothing in the second.
                    choice if !plain.is_empty() && (choice < 8 || step > 1500) => {
                        assert_eq!(paged.swap_remove(at), plain.swap_remove(at));
                    }
                    _ => (paged.push([step; 256]), plain.push([step; 256])).0,
                }
                for (paged, plain) in &copies {
                    assert!(paged.iter().map(|item| item[0]).eq(plain.iter().map(|item| item[0])));
                    assert_eq!((paged.get(at), paged.len()), (plain.get(at), plain.len()));
                }
            }
        }
    }
}
