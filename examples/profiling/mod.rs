//! A host's part in profiling with Tracy: the library adds zones, but only its host knows where a
//! frame ends, and only its host may choose an allocator.

#[cfg(feature = "tracy-allocations")]
#[global_allocator]
static ALLOCATOR: tracy_client::ProfiledAllocator<std::alloc::System> =
    tracy_client::ProfiledAllocator::new(std::alloc::System, 0);

pub fn mark_frame() {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start().frame_mark();
}
