//! `moku serve` on a port of loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::Value;

use super::{Scratch, await_that};

pub struct Server {
    pub child: Child,
    pub address: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Server {
    pub fn start(scratch: &Scratch, arguments: &str) -> Self {
        let (mut child, mut line) =
            (scratch.spawn(&format!("serve --port 0 --threads 2 {arguments}")), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).unwrap().to_string();
        assert!(address.starts_with("127.0.0.1:"), "{line}");
        Self { child, address }
    }

    /// The status and the body. `route` is a method and a path.
    pub fn send(&self, route: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let head =
            format!("{route} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}", body.len());
        // A refusal may come, and the connection end, before all is sent.
        let _ = stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
        let _ = stream.read_to_end(&mut answer);
        let answer = String::from_utf8(answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        self.send(&format!("GET {path}"), "Host: localhost", "")
    }

    pub fn ask(&self, method: &str, route: &str, body: &Value) -> (u16, Value) {
        let (status, text) =
            self.send(&format!("{method} /api/v1/{route}"), "Host: localhost", &body.to_string());
        (status, serde_json::from_str(&text).unwrap())
    }

    #[track_caller]
    pub fn refuses(&self, method: &str, route: &str, body: Value, message: &str) {
        let (status, answer) = self.ask(method, route, &body);
        assert!(
            (400..500).contains(&status) && answer["error"].as_str().unwrap().contains(message),
            "{answer}"
        );
    }

    pub fn search(&self, question: Value) -> Value {
        await_that(|| self.ask("PUT", "searches/a", &question).1["done"] != false);
        self.ask("PUT", "searches/a", &question).1
    }

    pub fn running(&self) -> Value {
        self.ask("GET", "searches", &Value::Null).1["running"].take()
    }
}
