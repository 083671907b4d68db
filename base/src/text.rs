//! Bytes as text.

use encoding_rs::{Encoding, UTF_8};

/// Decodes by the byte-order mark, or else the `charset` that the file declares, or else as UTF-8, and turns every
/// line end into `\n`. Bytes that do not decode become U+FFFD, and the second value then says why.
pub fn decode_text(bytes: &[u8], charset: Option<&[u8]>) -> (String, Option<String>) {
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let declared = charset.and_then(Encoding::for_label).map(Encoding::output_encoding);
    let (text, used, is_damaged) = declared.unwrap_or(UTF_8).decode(bytes);
    let cause = if text.contains('\0') {
        Some("holds NUL bytes, as UTF-16 without a byte-order mark does".into())
    } else if declared.is_none() && used == UTF_8 {
        is_damaged.then(|| "is not UTF-8, and no known charset is declared".into())
    } else {
        is_damaged.then(|| format!("is not in the declared charset, {}", used.name()))
    };
    let fault = cause.map(|cause: String| format!("some text {cause}; save the file as UTF-8"));
    (text.replace("\r\n", "\n").replace('\r', "\n"), fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_decode_alike() {
        let utf16: Vec<u8> = "\u{feff}é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["é\nb".as_bytes(), "\u{feff}é\r\nb".as_bytes(), "é\rb".as_bytes(), &utf16] {
            assert_eq!(decode_text(bytes, None), ("é\nb".into(), None));
        }
        assert_eq!(decode_text(b"\xe9", Some(b"ISO-8859-1")), ("é".into(), None));
    }

    #[test]
    fn no_charset_is_guessed() {
        let fault = |bytes, charset| decode_text(bytes, charset).1.unwrap();
        assert_eq!(decode_text(b"J\xfcrgen", None).0, "J\u{fffd}rgen");
        assert!(fault(b"J\xfcrgen", None).contains("no known charset is declared"));
        assert!(fault(b"\xff", Some(b"gb2312")).contains("not in the declared charset, GBK"));
        assert!(fault(b"a\0b\0", None).contains("UTF-16 without a byte-order mark"));
    }
}
