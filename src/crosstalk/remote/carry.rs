//! Keeps a gateway open, across faults and new connections.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::gateway::Gateway;
use super::reporter::Reporter;
use crate::backoff::Backoff;
use crate::bridge::room::stream;
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::crosstalk::config::Config;
use crate::watcher::Watcher;

/// Carries mail until it is dropped, and keeps the bridge's status told.
pub async fn carry(bridge: &Arc<Bridge>, config: Config, watcher: Arc<Watcher>) {
    bridge.context.remote_is_off.store(config.remote.is_none(), Ordering::Relaxed);
    let Some(remote) = config.remote.clone() else { return };
    let reporter = Reporter { bridge, machine: remote.machine.clone() };
    let (mut backoff, mut connections) = (Backoff::up_to(15), bridge.connection.subscribe());
    reporter.report(Some(Detail::ServerUnreachable), Vec::new(), false);
    loop {
        let error = match Gateway::open(bridge, &config, &remote, &watcher).await {
            Ok((gateway, stored, _lock)) => {
                let both = async {
                    tokio::select! {
                        error = gateway.run(&reporter) => Some(error),
                        () = stream::read(&gateway.open, stored, &gateway) => None,
                    }
                };
                gateway.open.tasks.run(both).await.flatten()
            }
            Err(error) => Some(error),
        };
        let Some(error) = error else { continue };
        reporter.report(Some(error.detail()), Vec::new(), true);
        tokio::select! {
            () = backoff.pause() => {}
            _ = connections.changed() => {}
        }
    }
}
