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

/// Waits for a viewer, because the client records nothing until one connects. The client itself
/// sends the last frames when the process exits.
#[allow(dead_code, reason = "not every example waits")]
pub fn wait_for_viewer() -> Result<(), String> {
    #[cfg(feature = "tracy")]
    {
        use std::time::{Duration, Instant};
        const SECONDS: u64 = 30;
        let (started, _client) = (Instant::now(), tracy_client::Client::start());
        eprintln!("waiting up to {SECONDS} s for a Tracy viewer on localhost");
        while !tracy_client::Client::is_connected() {
            if started.elapsed().as_secs() >= SECONDS {
                return Err(format!("no Tracy viewer connected within {SECONDS} s"));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
    #[cfg(not(feature = "tracy"))]
    Err("--tracy needs a build with `--features tracy`".into())
}
