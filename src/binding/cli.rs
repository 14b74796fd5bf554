//! The command line's export.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::log::LogFunction;
use super::worker::Worker;

/// Runs one command. It reads standard input itself, and leaves printing to the caller.
#[napi(
    catch_unwind,
    ts_args_type = "args: string[], dshHome: string, log: (line: string) => void",
    ts_return_type = "Promise<CliResult>"
)]
pub fn run_cli<'env>(
    env: &'env Env,
    arguments: Vec<String>,
    dsh_home: String,
    log: LogFunction,
) -> Result<Object<'env>> {
    let worker = std::sync::Arc::new(Worker::start(log, std::sync::Arc::new(()), |_| async {})?);
    // The thread ends when the last hold on its worker does.
    let hold = worker.clone();
    worker.ask(env, |_| async move {
        let _hold = hold;
        crate::cli::command::run(arguments, dsh_home.into()).await
    })
}
