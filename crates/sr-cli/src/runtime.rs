//! The threads that run a command's tasks.

use std::{env, io, thread};

use tokio::runtime::Builder;
use tokio::sync::oneshot;

/// Runs `command` on this thread, and the tasks that it starts on others.
///
/// Half of the cores run tasks, and leave the rest to imports and large values, which have threads
/// of their own. Workers that wake each other for small calls only add to their cost.
///
/// No thread is waited for at the end, since a question that nobody answered still holds one.
pub(crate) fn run<T>(command: impl Future<Output = T>) -> io::Result<T> {
    let mut builder = Builder::new_multi_thread();
    if env::var_os("TOKIO_WORKER_THREADS").is_none() {
        match thread::available_parallelism().map_or(1, usize::from).div_ceil(2) {
            1 => return with_one_worker(command),
            workers => builder.worker_threads(workers),
        };
    }
    let runtime = builder.enable_all().build()?;
    let result = runtime.block_on(command);
    runtime.shutdown_background();
    Ok(result)
}

/// This scheduler takes tasks strictly in turn, so calls that arrive together pass each step
/// together. That costs a sixth less than one worker of the other, which follows each call through.
fn with_one_worker<T>(command: impl Future<Output = T>) -> io::Result<T> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let (handle, (stop, stopped)) = (runtime.handle().clone(), oneshot::channel::<()>());
    thread::Builder::new().name("worker".to_owned()).spawn(move || {
        let _stopped = runtime.block_on(stopped);
        runtime.shutdown_background();
    })?;
    let result = handle.block_on(command);
    drop(stop);
    Ok(result)
}
