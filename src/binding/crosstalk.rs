//! The `crosstalk` row's exports.

use std::path::Path;
use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde_json::Value;

use super::cancellation::Cancellation;
use super::conversations::Conversations;
use super::convert::Json;
use super::log::LogFunction;
use super::worker::Worker;
use crate::config::Refusal;
use crate::crosstalk::config::Config;
use crate::crosstalk::host::CrosstalkHost;
use crate::crosstalk::receive::label;
use crate::crosstalk::saved::{self, CrosstalkSettings};
use crate::crosstalk::service::Crosstalk;
use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::tools::call::Call;
use crate::crosstalk::tools::render::{self, Rendering};
use crate::crosstalk::tools::specs::{self, Stock};
use crate::dsh::host::SessionHost;
use crate::dsh::peers::RenameError;
use crate::dsh::tool::{PromptSection, ToolSpec};

#[napi(object, object_to_js = false)]
pub struct CrosstalkOptions {
    pub dsh_home: String,
    #[napi(ts_type = "unknown")]
    pub config: Option<Json>,
    pub host: CrosstalkHost,
    pub sessions: SessionHost,
    #[napi(ts_type = "(line: string) => void")]
    pub log: LogFunction,
}

#[napi(object, object_to_js = false)]
pub struct StockTool {
    pub description: String,
    #[napi(ts_type = "unknown")]
    pub parameters: Json,
}

impl From<StockTool> for Stock {
    fn from(tool: StockTool) -> Self {
        Self { description: tool.description, parameters: tool.parameters.0 }
    }
}

#[napi(object, object_to_js = false)]
pub struct ShadowCall {
    pub name: String,
    #[napi(ts_type = "unknown")]
    pub arguments: Option<Json>,
    pub stock: Option<StockTool>,
}

/// A running crosstalk row. It starts when it is made, and throws on bad config, naming the key.
#[napi]
pub struct CrosstalkNode {
    pub(super) worker: Worker<Crosstalk>,
}

#[napi]
impl CrosstalkNode {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: CrosstalkOptions, conversations: &Conversations) -> Result<Self> {
        let config = Config::parse(&Json::or_null(options.config), Path::new(&options.dsh_home));
        let config = config.map_err(|error| Error::from_reason(format!("crosstalk is off: its config key {error}")))?;
        let shared = &conversations.shared;
        let crosstalk = Arc::new(Crosstalk::new(config, options.host, options.sessions, shared.clone()));
        shared.subscribe(Arc::downgrade(&crosstalk) as _);
        shared.offer_peers(Arc::downgrade(&crosstalk) as _);
        Ok(Self { worker: Worker::start(options.log, crosstalk, Crosstalk::run)? })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Peer[]>")]
    pub fn peers<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.ask(env, |crosstalk| async move { crosstalk.peers() })
    }

    /// The refs of the conversations that this node serves, and so can rename.
    #[napi(catch_unwind)]
    pub fn own_refs(&self) -> Vec<String> {
        self.worker.core().map(|crosstalk| crosstalk.own_refs()).unwrap_or_default()
    }

    /// Resolves to the cause if it fails. A blank name gives the conversation its first one back.
    #[napi(catch_unwind, ts_args_type = "ref: string, name: string", ts_return_type = "Promise<RenameError | null>")]
    pub fn rename<'env>(&self, env: &'env Env, reference: String, name: String) -> Result<Object<'env>> {
        self.worker.ask(env, |crosstalk| async move {
            Ref::parse(&reference)
                .ok_or(RenameError::Unknown)
                .and_then(|reference| crosstalk.set_name(&reference, &name))
                .err()
        })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Answer>")]
    pub fn call_tool<'env>(
        &self,
        env: &'env Env,
        session_id: String,
        call_id: String,
        call: ShadowCall,
        cancellation: &Cancellation,
    ) -> Result<Object<'env>> {
        let cancel = cancellation.token.clone();
        self.worker.run_tool(env, cancel.clone(), |crosstalk| async move {
            let context = Call {
                session_id: &session_id,
                call_id: &call_id,
                stock: call.stock.map(Stock::from),
                cancel: &cancel,
            };
            crosstalk.call_tool(&call.name, Json::or_null(call.arguments), context).await
        })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn stop<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.stop(env, |_| async {})
    }
}

/// The row's config, with what the card has saved laid over it.
#[napi(catch_unwind, ts_args_type = "dshHome: string, config: unknown")]
pub fn crosstalk_settings(dsh_home: String, config: Json) -> CrosstalkSettings {
    saved::read(Path::new(&dsh_home), &config.0)
}

/// Stores the card's changes, unless they are not valid. It throws if the file cannot be written.
#[napi(catch_unwind, ts_args_type = "dshHome: string, config: unknown, changes: unknown")]
pub fn save_crosstalk_settings(dsh_home: String, config: Json, changes: Json) -> Result<Option<Refusal>> {
    Ok(saved::change(Path::new(&dsh_home), &config.0, &changes.0)?.err().map(Refusal::from))
}

/// The stock tools that crosstalk lays its own over.
#[napi(catch_unwind)]
pub fn shadowed_tools() -> Vec<&'static str> {
    specs::NAMES.to_vec()
}

#[napi(catch_unwind)]
pub fn shadow_spec(name: String, stock: Option<StockTool>) -> ToolSpec {
    specs::spec(&name, stock.map(Stock::from).as_ref())
}

#[napi(catch_unwind, ts_args_type = "stock: unknown, peers: unknown", ts_return_type = "unknown")]
pub fn merge_listings(stock: Json, peers: Json) -> Value {
    render::merge(stock.0, peers.0)
}

#[napi(catch_unwind, ts_args_type = "call: ShadowCall, value: unknown")]
pub fn render_shadow_result(call: ShadowCall, value: Json) -> Rendering {
    render::render(&call.name, Json::or_null(call.arguments), value.0, call.stock.map(Stock::from).as_ref())
}

#[napi(catch_unwind)]
pub fn crosstalk_section() -> PromptSection {
    label::section()
}
