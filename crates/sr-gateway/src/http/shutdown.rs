//! The first half of a shutdown, in which callers go elsewhere without losing a request.
//!
//! A proxy sends a POST to another replica only if it could not connect. So a connection is lost
//! with its request if it is closed while it waits to be accepted, or just as it is used again.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::time::sleep;

use crate::Gateway;

const USUAL_DELAY_SECONDS: u32 = 5;
/// For the handshakes under way to end, and be accepted.
const LAST_ARRIVALS: Duration = Duration::from_millis(100);

/// Returns when the listener can be closed. Connections must be accepted meanwhile.
pub(super) async fn step_back(gateway: &Gateway, listener: &TcpListener) {
    let (health, state) = (&gateway.0.health, gateway.state());
    health.stop();
    let is_balanced =
        gateway.is_public() || state.settings.is_proxied() || health.is_probed.load(Relaxed);
    let usual = if is_balanced { USUAL_DELAY_SECONDS } else { 0 };
    let delay_seconds = state.settings.drain_delay_seconds.unwrap_or(usual);
    tracing::info!(delay_seconds, "stopping");
    sleep(Duration::from_secs(delay_seconds.into())).await;
    ignore_new_connections(listener);
    sleep(LAST_ARRIVALS).await;
}

/// Drops the first packet of each new connection. Its sender repeats it after a second, and is
/// then refused. Without this, one that comes between the last accept and the close is reset.
#[cfg(target_os = "linux")]
fn ignore_new_connections(listener: &TcpListener) {
    use socket2::{SockFilter, SockRef};

    // Classic BPF, which on a TCP socket sees a packet from its TCP header on.
    const LOAD_BYTE: u16 = 0x30;
    const JUMP_IF_SET: u16 = 0x45;
    const KEEP_BYTES: u16 = 0x06;
    const FLAGS_OFFSET: u32 = 13;
    const SYN: u32 = 0x02;
    let drop_syn = [
        SockFilter::new(LOAD_BYTE, 0, 0, FLAGS_OFFSET),
        SockFilter::new(JUMP_IF_SET, 0, 1, SYN),
        SockFilter::new(KEEP_BYTES, 0, 0, 0),
        SockFilter::new(KEEP_BYTES, 0, 0, u32::MAX),
    ];
    if let Err(cause) = SockRef::from(listener).attach_filter(&drop_syn) {
        tracing::debug!(%cause, "connections are taken until the listener closes");
    }
}

#[cfg(not(target_os = "linux"))]
fn ignore_new_connections(_: &TcpListener) {}
