//! JSON-RPC 2.0, one message a line. It knows nothing of worktrees.

use serde_json::{Value, json};
use std::io::{BufRead, Read, Write};

use crate::api::cap_lists;
use crate::error;
use crate::error::{Code, Error, Result};

pub const LINE_LIMIT: usize = 4 << 20;

pub struct Request {
    /// `None` for a notification.
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
    pub bytes: usize,
}

/// A line that is no request, with its id if it had one.
pub type Rejection = (Value, Error);

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Request, Rejection>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() && line.len() <= LINE_LIMIT {
        line.clear();
        input.by_ref().take(LINE_LIMIT as u64 + 1).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
    }
    if line.len() > LINE_LIMIT && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
        return Some(Err((Value::Null, error!(MessageTooLarge, "The message is over the limit of 4 MiB. Send less."))));
    }
    Some(parse(&line))
}

fn parse(line: &[u8]) -> Result<Request, Rejection> {
    let mut message: Value = serde_json::from_slice(line).map_err(|cause| {
        (Value::Null, error!(ParseError, "The line is not JSON, or is nested more than 128 deep: {cause}."))
    })?;
    let mut take = |key| message.as_object_mut()?.remove(key);
    let (version, id, method, params) = (take("jsonrpc"), take("id"), take("method"), take("params"));
    let is_id = |id: &Value| id.is_null() || id.is_number() || id.as_str().is_some_and(|id| id.len() <= 1000);
    match method {
        Some(Value::String(method)) if version == Some(json!("2.0")) && id.as_ref().is_none_or(is_id) => {
            let params = params.filter(|params| !params.is_null()).unwrap_or_else(|| json!({}));
            Ok(Request { id, method, params, bytes: line.len() })
        }
        _ => Err((
            id.filter(is_id).unwrap_or_default(),
            error!(
                InvalidRequest,
                "A request is one object with \"jsonrpc\": \"2.0\", a \"method\", and a number or short string as \"id\"."
            ),
        )),
    }
}

pub fn respond(id: &Value, outcome: Result<Value>) {
    send(&match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error_object(&error) }),
    });
}

pub fn notify(method: &str) {
    send(&json!({ "jsonrpc": "2.0", "method": method, "params": {} }));
}

pub fn error_object(error: &Error) -> Value {
    const MESSAGE_LIMIT: usize = 16 * 1024;
    let number = match error.code {
        Code::ParseError => -32700,
        Code::InvalidRequest | Code::MessageTooLarge => -32600,
        Code::MethodNotFound => -32601,
        Code::InvalidParams => -32602,
        Code::Internal => -32603,
        Code::Cancelled => -32800,
        _ => -32000,
    };
    let mut data = Value::Object((*error.details).clone());
    cap_lists(&mut data);
    data["code"] = json!(error.code);
    json!({ "code": number, "message": error.message[..error.message.floor_char_boundary(MESSAGE_LIMIT)], "data": data })
}

fn send(message: &Value) {
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    // If nobody reads any more, stdin is about to end too.
    let _ = std::io::stdout().lock().write_all(&line);
}
