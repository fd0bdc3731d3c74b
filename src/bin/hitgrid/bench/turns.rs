//! The order in which the contenders run within a frame. The `targets` benchmark shares this file.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// A fresh shuffle for each frame. In a fixed or rotating order, each contender would always run
/// after the same one, and inherit its cache contents and branch history.
pub fn shuffled(contenders: usize, frame: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..contenders).collect();
    order.sort_by_key(|&at| BuildHasherDefault::<DefaultHasher>::new().hash_one((frame, at)));
    order
}
