//! The parts of Tracy profiling that the library leaves to the program: frame marks, thread names,
//! allocations and waiting for the viewer. Without the `tracy` feature, these do nothing.

use std::time::Duration;

use crate::failure::Failure;

#[cfg(feature = "tracy-allocations")]
#[global_allocator]
static ALLOCATOR: tracy_client::ProfiledAllocator<std::alloc::System> =
    tracy_client::ProfiledAllocator::new(std::alloc::System, 0);

pub fn mark_frame() {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start().frame_mark();
}

pub fn name_thread(_name: &str) {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start().set_thread_name(_name);
}

/// Waits for a viewer, because the client records nothing until one connects. The client
/// itself sends what is left when the process exits.
#[cfg(feature = "tracy")]
pub fn wait_for_viewer(timeout: Duration) -> Result<(), Failure> {
    const POLL: Duration = Duration::from_millis(10);
    let (started, seconds) = (std::time::Instant::now(), timeout.as_secs());
    let _client = tracy_client::Client::start();
    crate::failure::note(format_args!("waiting up to {seconds} s for a Tracy viewer on localhost"));
    while !tracy_client::Client::is_connected() {
        if started.elapsed() >= timeout {
            return Err(Failure::Data(format!(
                "no Tracy viewer connected within {seconds} s; \
                 one of another version than the client's cannot connect"
            )));
        }
        std::thread::sleep(POLL);
    }
    Ok(())
}

#[cfg(not(feature = "tracy"))]
pub fn wait_for_viewer(_timeout: Duration) -> Result<(), Failure> {
    Err(Failure::Usage("--tracy needs a build with `--features tracy`".into()))
}
