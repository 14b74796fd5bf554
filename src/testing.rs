//! What the crate's tests share.

use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use url::Url;

/// Seeded and quick, for every property test of the crate.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn paused_runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build().unwrap()
}

pub fn on_paused_clock<T>(future: impl Future<Output = T>) -> T {
    paused_runtime().block_on(future)
}

/// Serves JSON over HTTP. `answer` gets a request's address and body, and gives the status and body, or hangs up.
pub async fn serve<F>(listener: std::net::TcpListener, answer: impl Fn(Url, Value) -> F + Clone + Send + 'static)
where
    F: Future<Output = Option<(u16, Value)>> + Send + 'static,
{
    listener.set_nonblocking(true).unwrap();
    let listener = TcpListener::from_std(listener).unwrap();
    while let Ok((stream, _)) = listener.accept().await {
        tokio::spawn(exchange(stream, answer.clone()));
    }
}

async fn exchange<F>(stream: TcpStream, answer: impl Fn(Url, Value) -> F) -> Option<()>
where
    F: Future<Output = Option<(u16, Value)>>,
{
    stream.set_nodelay(true).ok()?;
    let (base, mut stream) = (format!("http://{}", stream.local_addr().ok()?), BufReader::new(stream));
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            stream.read_line(&mut head).await.ok().filter(|read| *read > 0)?;
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        stream.read_exact(&mut body).await.ok()?;
        let url = Url::parse(&format!("{base}{}", head.split(' ').nth(1)?)).ok()?;
        let (status, body) = answer(url, serde_json::from_slice(&body).unwrap_or_default()).await?;
        let body = body.to_string();
        let reply = format!("HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        stream.write_all(reply.as_bytes()).await.ok()?;
    }
}
