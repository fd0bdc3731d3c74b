//! What a calling thread asks of the calls that it makes: to keep their work on that thread, or to
//! end them early. A host with threads and signals of its own, such as Python, needs both.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static KEEPS_WORK: Cell<bool> = const { Cell::new(false) };
    /// The interrupt of the innermost [`under`] on this thread, which outlives its stay here.
    static INTERRUPT: Cell<Option<NonNull<Interrupt<'static>>>> = const { Cell::new(None) };
}

/// Sets whether the calls that this thread makes do all their work on it, and never touch a rayon
/// pool. No result depends on it.
pub fn keep_work_on_this_thread(on: bool) {
    KEEPS_WORK.set(on);
}

#[cfg(feature = "parallel")]
pub(crate) fn keeps_work() -> bool {
    KEEPS_WORK.get()
}

/// Runs `calls`, in which a long search ends with [`Error::Interrupted`](crate::Error::Interrupted)
/// soon after `should_stop` has returned true.
///
/// `should_stop` is asked often, from any thread that works on the search, so it must be quick. As
/// after any error, a world or a search is then as it was, but a batch's output may be partly filled.
///
/// ```
/// use std::sync::atomic::{AtomicBool, Ordering};
/// use hitgrid::{Body, Error, Shape, World};
///
/// let mut world = World::new();
/// world.insert_many(&vec![Body::new(Shape::circle(1.0)); 100])?;
/// let cancelled = AtomicBool::new(true); // Another thread would set this.
/// let should_stop = || cancelled.load(Ordering::Relaxed);
/// assert_eq!(hitgrid::interruptible(&should_stop, || world.separate(200)), Err(Error::Interrupted));
/// # Ok::<(), hitgrid::Error>(())
/// ```
pub fn interruptible<T>(should_stop: &(dyn Fn() -> bool + Sync), calls: impl FnOnce() -> T) -> T {
    under(Some(&Interrupt { should_stop, has_stopped: AtomicBool::new(false) }), calls)
}

pub(crate) struct Interrupt<'a> {
    should_stop: &'a (dyn Fn() -> bool + Sync),
    /// It stays set, so that a search learns afterward that one of its tasks gave up.
    has_stopped: AtomicBool,
}

/// Runs `work` with this interrupt as the thread's own.
pub(crate) fn under<T>(interrupt: Option<&Interrupt>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<NonNull<Interrupt<'static>>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            INTERRUPT.set(self.0);
        }
    }
    let _outer = Restore(INTERRUPT.replace(interrupt.map(|it| NonNull::from(it).cast())));
    work()
}

#[inline]
pub(crate) fn with_interrupt<T>(read: impl FnOnce(Option<&Interrupt>) -> T) -> T {
    // SAFETY: the `under` that stored the pointer is still running further up this thread's stack,
    // and borrows the interrupt. The reference cannot outlive `read`.
    read(INTERRUPT.get().map(|interrupt| unsafe { interrupt.as_ref() }))
}

/// Asks whether the caller wants the present call to end. If so, the call must fail.
#[inline]
pub(crate) fn should_stop() -> bool {
    with_interrupt(|interrupt| {
        interrupt.is_some_and(|Interrupt { should_stop, has_stopped }| {
            if !has_stopped.load(Ordering::Relaxed) && under(None, should_stop) {
                has_stopped.store(true, Ordering::Relaxed);
            }
            has_stopped.load(Ordering::Relaxed)
        })
    })
}

/// Whether [`should_stop`] has returned true, on any thread of the present call.
#[inline]
pub(crate) fn has_stopped() -> bool {
    with_interrupt(|interrupt| interrupt.is_some_and(|it| it.has_stopped.load(Ordering::Relaxed)))
}
