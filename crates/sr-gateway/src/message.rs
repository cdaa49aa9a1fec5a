//! A host's message, read without building a tree.
//!
//! The arguments of a `tools/call` stay text until the toolbox has room for them, and rmcp never
//! sees them. That also keeps their numbers exact. The rest of a message must be small.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::{JsonRpcVersion2_0, RequestId};
use serde::Deserialize;
use serde_json::value::RawValue;
use sr_toolbox::{Reservation, parsed_size};

/// The memory that a message may take apart from a tool's arguments: about 8,000 values.
const MAX_PARSED_BYTES: usize = 1 << 20;

pub(crate) struct Message<'a> {
    /// The text before and after a tool's arguments. Without any, all of it is before.
    around: (&'a [u8], Option<&'a [u8]>),
    /// Absent if the message is malformed, which is for rmcp to say.
    envelope: Option<Envelope<'a>>,
    call: Option<CallParams<'a>>,
    /// The memory that rmcp needs for it.
    pub(crate) parsed_size: usize,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    id: Option<RequestId>,
    #[serde(borrow)]
    method: Cow<'a, str>,
    params: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallParams<'a> {
    #[serde(borrow)]
    pub(crate) name: Cow<'a, str>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    #[serde(borrow, rename = "_meta")]
    pub(crate) meta: Option<&'a RawValue>,
    pub(crate) request_state: Option<String>,
    #[serde(borrow)]
    pub(crate) input_responses: Option<&'a RawValue>,
}

/// A tool's arguments, on their way past rmcp.
pub(crate) struct Arguments {
    pub(crate) json: String,
    _room: Reservation,
}

impl<'a> Message<'a> {
    /// Fails only for a message that is too large.
    pub(crate) fn read(text: &'a [u8]) -> Result<Self, &'static str> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let envelope = str::from_utf8(text).ok().and_then(object);
        let mut message = Self { around: (text, None), envelope, call: None, parsed_size: 0 };
        message.call = message.params("tools/call");
        if let Some(arguments) = message.call.as_ref().and_then(|call| call.arguments) {
            let start = arguments.get().as_ptr().addr() - text.as_ptr().addr();
            let (before, rest) = text.split_at(start);
            message.around = (before, rest.get(arguments.get().len()..));
        }
        let (before, after) = message.around;
        message.parsed_size = parsed_size(before) + after.map_or(0, parsed_size);
        match message.parsed_size <= MAX_PARSED_BYTES {
            true => Ok(message),
            false => Err("the message is malformed, or too large apart from a tool's arguments"),
        }
    }

    /// Its parameters, if it has this method and they are of this shape.
    pub(crate) fn params<T: Deserialize<'a>>(&self, method: &str) -> Option<T> {
        object(self.envelope.as_ref().filter(|envelope| envelope.method == method)?.params.get())
    }

    pub(crate) fn call(&self) -> Option<(&RequestId, &CallParams<'a>)> {
        self.envelope.as_ref()?.id.as_ref().zip(self.call.as_ref())
    }

    /// The text for rmcp, and the arguments that were taken out of it, which keep `room`.
    pub(crate) fn split(self, room: Reservation) -> (Vec<u8>, Option<Arc<Arguments>>) {
        let rest = match self.around {
            (before, Some(after)) => [before, b"{}", after].concat(),
            (whole, None) => whole.to_vec(),
        };
        let json = self.call.map(|call| call.arguments().to_owned());
        (rest, json.map(|json| Arc::new(Arguments { json, _room: room })))
    }
}

impl<'a> CallParams<'a> {
    pub(crate) fn arguments(&self) -> &'a str {
        self.arguments.map_or("", RawValue::get)
    }
}

/// serde would also fill a struct from an array.
fn object<'a, T: Deserialize<'a>>(json: &'a str) -> Option<T> {
    json.trim_start().starts_with('{').then(|| serde_json::from_str(json).ok())?
}
