//! The `dsh-matrix` row's exports.

use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde_json::Value;

use super::cancellation::Cancellation;
use super::conversations::Conversations;
use super::convert::Json;
use super::crosstalk::CrosstalkNode;
use super::log::LogFunction;
use super::worker::Worker;
use crate::crosstalk::remote::gateway;
use crate::dsh::host::{SessionEvent, SessionHost};
use crate::matrix::host::BridgeHost;
use crate::matrix::phone::request::{Request, Resolution};
use crate::matrix::{Bridge, credentials, settings, tools};

#[napi(object, object_to_js = false)]
pub struct BridgeOptions {
    pub dsh_home: String,
    #[napi(ts_type = "unknown")]
    pub settings: Json,
    pub host: BridgeHost,
    pub sessions: SessionHost,
    #[napi(ts_type = "(line: string) => void")]
    pub log: LogFunction,
}

#[napi(object, object_to_js = false)]
pub struct ToolCall {
    pub name: String,
    #[napi(ts_type = "unknown")]
    pub arguments: Option<Json>,
    pub call_id: String,
    pub cwd: Option<String>,
}

/// A running bridge. It starts when it is made.
#[napi]
pub struct MatrixBridge {
    worker: Worker<Bridge>,
    conversations: Conversations,
}

#[napi]
impl MatrixBridge {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: BridgeOptions, conversations: Option<&Conversations>) -> Result<Self> {
        let shared = conversations.map(|given| given.shared.clone()).unwrap_or_default();
        let bridge = Arc::new(Bridge::new(
            options.dsh_home.into(),
            &options.settings.0,
            options.host,
            options.sessions,
            shared.clone(),
        ));
        shared.subscribe(Arc::downgrade(&bridge) as _);
        Ok(Self { worker: Worker::start(options.log, bridge, Bridge::run)?, conversations: Conversations { shared } })
    }

    #[napi(catch_unwind)]
    pub fn observe(&self, event: SessionEvent) {
        self.conversations.observe(event);
    }

    /// The settings or a credential were saved.
    #[napi(catch_unwind, ts_args_type = "saved: unknown", ts_return_type = "Promise<void>")]
    pub fn configure<'env>(&self, env: &'env Env, saved: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.configure(&saved.0) })
    }

    /// The bound conversation waits for an approval or an answer.
    #[napi(catch_unwind, ts_args_type = "request: HostRequest")]
    pub fn open_request(&self, request: Request) {
        if let Some(bridge) = self.worker.core() {
            bridge.phone.open(request);
        }
    }

    #[napi(catch_unwind)]
    pub fn resolve_request(&self, id: String, resolution: Resolution) {
        if let Some(bridge) = self.worker.core() {
            bridge.phone.resolve(id, resolution);
        }
    }

    #[napi(catch_unwind, ts_args_type = "saved: unknown", ts_return_type = "Promise<Record<string, unknown>>")]
    pub fn recommend<'env>(&self, env: &'env Env, saved: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.recommend(&saved.0).await })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn accept_identity<'env>(&self, env: &'env Env, user_id: String) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.accept_identity(&user_id).await })
    }

    /// Carries `node`'s mail to other machines until it is cancelled. With no `remote` config it does nothing.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn carry<'env>(
        &self,
        env: &'env Env,
        node: &CrosstalkNode,
        cancellation: &Cancellation,
    ) -> Result<Object<'env>> {
        let parts = node.worker.core().map(|crosstalk| (crosstalk.config.clone(), crosstalk.watcher.clone()));
        let cancel = cancellation.token.clone();
        self.worker.ask(env, |bridge| async move {
            if let Some((config, watcher)) = parts {
                cancel.run_until_cancelled(gateway::carry(&bridge, config, watcher)).await;
            }
        })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Readiness>")]
    pub fn readiness<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.readiness() })
    }

    #[napi(catch_unwind, ts_args_type = "saved: unknown", ts_return_type = "Promise<Overview>")]
    pub fn overview<'env>(&self, env: &'env Env, saved: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.overview(&saved.0).await })
    }

    #[napi(catch_unwind, ts_args_type = "saved: unknown", ts_return_type = "Promise<Check>")]
    pub fn check<'env>(&self, env: &'env Env, saved: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.check(&saved.0).await })
    }

    /// Resolves to the cause if it fails.
    #[napi(catch_unwind, ts_args_type = "saved: unknown, roomId: string", ts_return_type = "Promise<Detail | null>")]
    pub fn join<'env>(&self, env: &'env Env, saved: Json, room_id: String) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.join(&saved.0, &room_id).await })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn forget_conversation<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.forget_conversation() })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn call_tool<'env>(&self, env: &'env Env, call: ToolCall, cancellation: &Cancellation) -> Result<Object<'env>> {
        let cancel = cancellation.token.clone();
        let arguments = Json::or_null(call.arguments);
        self.worker.run_tool(env, cancel.clone(), |bridge| async move {
            bridge.call_tool(&call.name, arguments, &call.call_id, call.cwd.as_deref(), &cancel).await
        })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn stop<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.stop(env, Bridge::close)
    }
}

/// Every `dsh-matrix` setting with its default.
#[napi(catch_unwind, ts_return_type = "Record<string, unknown>")]
pub fn matrix_defaults() -> Value {
    settings::defaults()
}

/// The text that the model reads for a Matrix tool's result.
#[napi(catch_unwind, ts_args_type = "value: unknown")]
pub fn render_matrix_result(value: Json) -> String {
    tools::render(&value.0)
}

#[napi(catch_unwind)]
pub fn matrix_credentials() -> Vec<&'static str> {
    credentials::NAMES.to_vec()
}

/// The first key that is unknown or not valid.
#[napi(catch_unwind, ts_args_type = "settings: unknown")]
pub fn invalid_matrix_setting(settings: Json) -> Option<String> {
    settings::invalid_key(&settings.0)
}
