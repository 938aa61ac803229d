#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    if let Some(cap) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        fit_within(cap);
    }
    kubevet::run()
}

/// Under `ulimit -v`, addresses that are only reserved count as much as memory in use. The allocators take their
/// settings from the environment before `main` runs, so the program starts again with sparing ones.
#[cfg(target_os = "linux")]
fn fit_within(cap: u64) {
    use std::{env, os::unix::process::CommandExt, process::Command, sync::Arc, thread};

    const ARENA: &str = "MIMALLOC_ARENA_RESERVE";
    /// A worker's stack is an eighth of this.
    const BYTES_FOR_A_THREAD: u64 = 512 << 20;

    if env::var_os(ARENA).is_none()
        && let Ok(program) = env::current_exe()
    {
        let cores = thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
        let mut args = env::args_os();
        // If that fails, this process does the work as it is.
        let _ = Command::new(program)
            .arg0(args.next().unwrap_or_default())
            .args(args)
            .env(ARENA, "32MiB")
            .env("MIMALLOC_ARENA_MAX_OBJECT_SIZE", "4MiB")
            .env("MALLOC_ARENA_MAX", "1")
            .env("RAYON_NUM_THREADS", (cap / BYTES_FOR_A_THREAD).clamp(1, cores).to_string())
            .exec();
    }
    // When memory runs out, Rust says so and aborts. That is a run without a verdict, which exits with 2.
    let _ = signal_hook::flag::register_conditional_shutdown(signal_hook::consts::SIGABRT, 2, Arc::new(true.into()));
}
