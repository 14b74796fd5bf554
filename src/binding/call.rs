//! The host's async functions as the core takes them.

// napi's conversion trait is unsafe by signature; this only forwards its two handles.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use tokio::sync::oneshot;

use crate::dsh::host::{Call, HostError};
use crate::text;

type Settle = Box<dyn FnOnce(Result<Unknown<'_>>)>;

impl<A, R> FromNapiValue for Call<A, R>
where
    A: ToNapiValue + Send + 'static,
    R: FromNapiValue + Send + 'static,
{
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> Result<Self> {
        type Host<A> = ThreadsafeFunction<FnArgs<(A,)>, Unknown<'static>, FnArgs<(A,)>, Status, false>;
        let function = Arc::new(unsafe { Host::<A>::from_napi_value(env, value) }?);
        Ok(Call::new(move |argument| {
            let function = function.clone();
            async move {
                let (caller, answer) = oneshot::channel();
                let settle: Settle = Box::new(move |settled| {
                    let answer = settled.and_then(R::from_unknown);
                    let _ = caller.send(answer.map_err(|error| HostError(text::line(&error.reason, 300))));
                });
                function.call_with_return_value(
                    (argument,).into(),
                    ThreadsafeFunctionCallMode::NonBlocking,
                    move |returned, env| {
                        // An error that left this callback would end the host. The caller learns of it by the drop.
                        let _ = await_value(&env, returned, settle);
                        Ok(())
                    },
                );
                answer.await.unwrap_or_else(|_| Err(HostError("DSH is shutting down".into())))
            }
        }))
    }
}

/// As JavaScript's `await`. napi's own `Promise` takes no plain value, and wakes the caller's thread twice.
fn await_value(env: &Env, returned: Result<Unknown<'_>>, settle: Settle) -> Result<()> {
    let Ok(value) = returned else {
        settle(returned);
        return Ok(());
    };
    let fulfilled = Rc::new(Cell::new(Some(settle)));
    let rejected = fulfilled.clone();
    let promise =
        if value.is_promise()? { PromiseRaw::new(env.raw(), value.raw()) } else { PromiseRaw::resolve(env, value)? };
    let read = promise.then(move |CallbackContext { value, .. }| {
        fulfilled.take().into_iter().for_each(|settle| settle(Ok(value)));
        Ok(())
    })?;
    // It also takes what the value throws as it is read.
    read.catch(move |CallbackContext { value, .. }| {
        rejected.take().into_iter().for_each(|settle| settle(Err(Error::from_unknown_without_coercion(value))));
        Ok(())
    })
    .map(drop)
}
