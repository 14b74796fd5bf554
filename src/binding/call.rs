//! The host's async functions as the core takes them.

// napi's conversion trait is unsafe by signature; this only forwards its two handles.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

use napi::UnknownRef;
use napi::bindgen_prelude::*;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;
use tokio::sync::oneshot;

use crate::dsh::host::{Call, HostError};
use crate::support::lock;
use crate::text;

type Numbered<A> = FnArgs<(u32, A)>;
/// Kept for as long as the addon is loaded.
type Awaiter = ManuallyDrop<UnknownRef>;

/// Must come before a row starts. Answers are awaited in JavaScript, because napi's own `Promise` makes two native
/// functions for each call.
#[napi(
    ts_args_type = "awaiter: (call: (argument: unknown) => unknown, settle: (id: number, isAnswer: boolean, value: unknown) => void) => (id: number, argument: unknown) => Promise<void>"
)]
pub fn await_calls_with(env: &Env, awaiter: Unknown<'_>) -> Result<()> {
    match env.get_instance_data::<Awaiter>()? {
        Some(_) => Ok(()),
        None => env.set_instance_data(Awaiter::new(awaiter.create_ref()?), (), |_| {}),
    }
}

/// The calls that have no answer yet.
struct Pending<R> {
    last_id: u32,
    callers: HashMap<u32, oneshot::Sender<std::result::Result<R, HostError>>>,
}

impl<A, R> FromNapiValue for Call<A, R>
where
    A: ToNapiValue + Send + 'static,
    R: FromNapiValue + Send + 'static,
{
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> Result<Self> {
        let function = unsafe { Unknown::from_napi_value(env, value) }?;
        let pending = Arc::new(Mutex::new(Pending { last_id: 0, callers: HashMap::new() }));
        let wrapped = wrap(&Env::from_raw(env), function, pending.clone())?;
        let function =
            Arc::new(ThreadsafeFunction::<Numbered<A>, (), Numbered<A>, Status, false>::from_unknown(wrapped)?);
        Ok(Call::new(move |argument| {
            let (function, pending) = (function.clone(), pending.clone());
            async move {
                let (id, answer) = lock(&pending).add();
                if function.call((id, argument).into(), ThreadsafeFunctionCallMode::NonBlocking) != Status::Ok {
                    lock(&pending).callers.remove(&id);
                }
                answer.await.unwrap_or_else(|_| Err(HostError("DSH is shutting down".into())))
            }
        }))
    }
}

impl<R> Pending<R> {
    fn add(&mut self) -> (u32, oneshot::Receiver<std::result::Result<R, HostError>>) {
        let (caller, answer) = oneshot::channel();
        self.last_id = self.last_id.wrapping_add(1);
        self.callers.insert(self.last_id, caller);
        (self.last_id, answer)
    }
}

fn wrap<'a, R: FromNapiValue + 'static>(
    env: &Env,
    function: Unknown<'a>,
    pending: Arc<Mutex<Pending<R>>>,
) -> Result<Unknown<'a>> {
    if function.get_type()? != ValueType::Function {
        return Err(Error::new(Status::FunctionExpected, "expected a function"));
    }
    let settle = env.create_function_from_closure::<(), (), _>("settle", move |call| {
        let answer = if call.get(1)? { call.get(2) } else { Err(Error::from_unknown_without_coercion(call.get(2)?)) };
        if let Some(caller) = lock(&pending).callers.remove(&call.get(0)?) {
            let _ = caller.send(answer.map_err(|error| HostError(text::line(&error.reason, 300))));
        }
        Ok(())
    })?;
    let awaiter = env.get_instance_data::<Awaiter>()?.ok_or_else(|| Error::from_reason("call awaitCallsWith first"))?;
    Function::<'_, _, Unknown<'a>>::from_unknown(awaiter.get_value(env)?)?.call(FnArgs::from((function, settle)))
}
