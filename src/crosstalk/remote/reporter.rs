//! Remote crosstalk's part of the bridge's status.

use crate::bridge::status::codes::Detail;
use crate::bridge::status::report::RemoteStatus;
use crate::bridge::supervisor::Bridge;
use crate::support::lock;

pub struct Reporter<'a> {
    pub bridge: &'a Bridge,
    pub machine: String,
}

impl Reporter<'_> {
    pub fn report(&self, detail: Option<Detail>, machines: Vec<String>, log: bool) {
        let before =
            lock(&self.bridge.remote).replace(RemoteStatus { machine: self.machine.clone(), detail, machines });
        if let Some(detail) = detail.filter(|detail| log && before.is_none_or(|before| before.detail != Some(*detail)))
        {
            tracing::warn!("remote crosstalk is not working: {detail}");
        }
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        lock(&self.bridge.remote).take();
    }
}
