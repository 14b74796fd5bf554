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
use crate::bridge::card::result::CardResult;
use crate::bridge::context::Context;
use crate::bridge::conversation::clock::Clock;
use crate::bridge::conversation::specs;
use crate::bridge::host::{Binding, BridgeHost};
use crate::bridge::policy::{edits, settings};
use crate::bridge::served::request::{Request, Resolution};
use crate::bridge::supervisor::Bridge;
use crate::bridge::{calls, credentials};
use crate::config::Refusal;
use crate::crosstalk::remote::carry::carry;
use crate::crosstalk::remote::room;
use crate::dsh::host::SessionHost;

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
    /// The calling conversation.
    pub session_id: String,
}

/// A running bridge. It starts when it is made.
#[napi]
pub struct MatrixBridge {
    worker: Worker<Bridge>,
}

#[napi]
impl MatrixBridge {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: BridgeOptions, conversations: &Conversations) -> Result<Self> {
        let shared = &conversations.shared;
        let bridge = Arc::new(Bridge::new(Context::new(
            options.dsh_home.into(),
            options.host,
            options.sessions,
            shared.clone(),
        )));
        shared.subscribe(Arc::downgrade(&bridge) as _);
        let start = |bridge: Arc<Bridge>| async move {
            let serve = async {
                bridge.configure(&options.settings.0).await;
                bridge.serve_scripts().await;
            };
            tokio::join!(serve, bridge.follow_work());
        };
        Ok(Self { worker: Worker::start(options.log, bridge, start)? })
    }

    /// Applies the saved settings, and reads the credentials again.
    #[napi(catch_unwind, ts_args_type = "saved: unknown", ts_return_type = "Promise<void>")]
    pub fn configure<'env>(&self, env: &'env Env, saved: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.configure(&saved.0).await })
    }

    /// What a conversation is to be given as it comes to life, if it has a room.
    #[napi(catch_unwind)]
    pub fn binding(&self, session_id: String) -> Option<Binding> {
        self.worker.core()?.context.binding(&session_id)
    }

    /// The time to tell a conversation, if it works for a room.
    #[napi(catch_unwind)]
    pub fn clock(&self, session_id: String) -> Option<Clock> {
        self.worker.core()?.context.clock(&session_id)
    }

    /// Has this machine serve the owners' rooms, instead of another on the same account.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn take_over<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.take_over().await })
    }

    /// Whether the bridge wants to hear of the approvals and questions of this conversation or subagent now.
    #[napi(catch_unwind)]
    pub fn takes_requests(&self, session_id: String) -> bool {
        self.worker.core().is_some_and(|bridge| bridge.takes_requests(&session_id))
    }

    /// A conversation waits for an approval or an answer.
    #[napi(catch_unwind, ts_args_type = "request: HostRequest")]
    pub fn open_request(&self, request: Request) {
        if let Some(bridge) = self.worker.core() {
            bridge.open_request(request);
        }
    }

    #[napi(catch_unwind)]
    pub fn resolve_request(&self, id: String, resolution: Resolution) {
        if let Some(bridge) = self.worker.core() {
            bridge.resolve_request(id, resolution);
        }
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn accept_identity<'env>(&self, env: &'env Env, user_id: String) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.accept_identity(&user_id).await })
    }

    /// Gives the owners their rights in a new, unencrypted room.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn confirm_room<'env>(&self, env: &'env Env, room_id: String) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.confirm_room(&room_id).await })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn confirm_verification<'env>(&self, env: &'env Env, flow_id: String, matches: bool) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.confirm_verification(&flow_id, matches).await })
    }

    #[napi(catch_unwind, ts_args_type = "saved: unknown", ts_return_type = "Promise<CardResult>")]
    pub fn sign_in_with_browser<'env>(&self, env: &'env Env, saved: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.sign_in_with_browser(&saved.0).await })
    }

    /// To be called once a result `waits`.
    #[napi(catch_unwind, ts_return_type = "Promise<CardResult>")]
    pub fn finish_in_browser<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.finish_in_browser().await })
    }

    /// Also signs out a device that was tried and not saved.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn cancel_set_up<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.cancel_set_up() })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn reset_identity<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.reset_identity() })
    }

    /// Ends the stored device, or a sign-in through the browser that waits.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn sign_out<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.sign_out().await })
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
                cancel.run_until_cancelled(carry(&bridge, config, watcher)).await;
            }
        })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Readiness>")]
    pub fn readiness<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.readiness().await })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Overview>")]
    pub fn overview<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.overview().await })
    }

    #[napi(catch_unwind, ts_args_type = "saved: unknown", ts_return_type = "Promise<Check>")]
    pub fn check<'env>(&self, env: &'env Env, saved: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.check(&saved.0).await })
    }

    /// Joins a room by its ID, alias or link.
    #[napi(catch_unwind, ts_args_type = "saved: unknown, address: string", ts_return_type = "Promise<CardResult>")]
    pub fn enter<'env>(&self, env: &'env Env, saved: Json, address: String) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { CardResult::from(bridge.join(&saved.0, &address).await) })
    }

    /// Leaves a room, or declines an invitation.
    #[napi(catch_unwind, ts_args_type = "saved: unknown, roomId: string", ts_return_type = "Promise<CardResult>")]
    pub fn leave<'env>(&self, env: &'env Env, saved: Json, room_id: String) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { CardResult::from(bridge.leave(&saved.0, &room_id).await) })
    }

    /// `form` is a room's ID, `*` or `main`.
    #[napi(catch_unwind, ts_args_type = "saved: unknown, form: string", ts_return_type = "Promise<CardResult>")]
    pub fn fields<'env>(&self, env: &'env Env, saved: Json, form: String) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.fields(&saved.0, &form) })
    }

    #[napi(catch_unwind, ts_args_type = "saved: unknown, edit: unknown", ts_return_type = "Promise<CardResult>")]
    pub fn try_edit<'env>(&self, env: &'env Env, saved: Json, edit: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { CardResult::from(bridge.try_edit(&saved.0, &edit.0).await) })
    }

    #[napi(
        catch_unwind,
        ts_args_type = "saved: unknown, form: string, edit: unknown",
        ts_return_type = "Promise<CardResult>"
    )]
    pub fn change_form<'env>(&self, env: &'env Env, saved: Json, form: String, edit: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.change_form(&saved.0, &form, &edit.0) })
    }

    /// `form` has `userId`, `owner`, `workspaceId`, perhaps `homeserverUrl`, and `password`, `token` or `browser`.
    #[napi(catch_unwind, ts_args_type = "form: unknown", ts_return_type = "Promise<CardResult>")]
    pub fn set_up<'env>(&self, env: &'env Env, form: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.set_up(&form.0).await })
    }

    /// Opens an encrypted direct chat with an owner, unless there is one.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn greet<'env>(&self, env: &'env Env, owner: String) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.greet(owner).await })
    }

    /// Makes or joins the room for crosstalk's `remote`, and gives that config with all its keys.
    #[napi(catch_unwind, ts_args_type = "saved: unknown, remote: unknown", ts_return_type = "Promise<CardResult>")]
    pub fn prepare_remote<'env>(&self, env: &'env Env, saved: Json, remote: Json) -> Result<Object<'env>> {
        self.worker
            .ask(env, |bridge| async move { CardResult::from(room::prepare(&bridge, &saved.0, &remote.0).await) })
    }

    #[napi(catch_unwind, ts_args_type = "saved: unknown", ts_return_type = "Promise<Recommendation>")]
    pub fn recommendation<'env>(&self, env: &'env Env, saved: Json) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.recommendation(&saved.0).await })
    }

    /// A recovery key that we made, until `markRecoveryKeySaved`.
    #[napi(catch_unwind, ts_return_type = "Promise<string | null>")]
    pub fn unsaved_recovery_key<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.unsaved_recovery_key().await })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn mark_recovery_key_saved<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.run(env, |bridge| async move { bridge.mark_recovery_key_saved().await })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn forget_conversation<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.worker.ask(env, |bridge| async move { bridge.forget_conversation() })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn call_tool<'env>(&self, env: &'env Env, call: ToolCall, cancellation: &Cancellation) -> Result<Object<'env>> {
        let cancel = cancellation.token.clone();
        let ToolCall { name, arguments, call_id, cwd, session_id } = call;
        let call = calls::ToolCall { name, arguments: Json::or_null(arguments), session_id, call_id, cwd };
        self.worker.run_tool(env, cancel.clone(), |bridge| async move { bridge.call_tool(call, &cancel).await })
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
    specs::render(&value.0)
}

#[napi(catch_unwind)]
pub fn matrix_credentials() -> Vec<&'static str> {
    credentials::NAMES.to_vec()
}

/// The first key that is unknown or not valid, and what was probably meant.
#[napi(catch_unwind, ts_args_type = "settings: unknown")]
pub fn matrix_refusal(settings: Json) -> Option<Refusal> {
    edits::check(&settings.0).err().map(Refusal::from)
}

/// `changes` to the settings as they were `before`, made to keep all that was saved since.
#[napi(
    catch_unwind,
    ts_args_type = "before: unknown, changes: unknown, now: unknown",
    ts_return_type = "Record<string, unknown>"
)]
pub fn rebase_changes(before: Json, changes: Json, now: Json) -> Value {
    edits::rebase(&before.0, changes.0, &now.0)
}

/// The first key whose value is not as it was `seen`.
#[napi(catch_unwind, ts_args_type = "seen: unknown, now: unknown")]
pub fn first_conflict(seen: Json, now: Json) -> Option<String> {
    edits::conflict(&seen.0, &now.0)
}
