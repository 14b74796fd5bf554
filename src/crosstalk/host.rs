//! What crosstalk asks of DSH beyond the shared handoff.

use napi_derive::napi;

use crate::dsh::host::Call;

#[napi(object, object_to_js = false)]
pub struct CrosstalkHost {
    /// The IDs of every workspace's conversations that are not archived. None outside the web host.
    #[napi(ts_type = "() => Promise<string[]>")]
    pub list_sessions: Call<(), Vec<String>>,
    /// Gives the conversation a live Agent, with its own preset and model.
    #[napi(ts_type = "(sessionId: string) => Promise<void>")]
    pub wake: Call<String, ()>,
    #[napi(ts_type = "(sessionId: string) => Promise<void>")]
    pub stop_turn: Call<String, ()>,
    /// False in a profile whose conversations end with the process, such as `headless`.
    #[napi(ts_type = "() => Promise<boolean>")]
    pub has_workspaces: Call<(), bool>,
}
