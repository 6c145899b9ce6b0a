//! The attribute `#[drygpu::test]`. Use it through the `drygpu` crate.

use proc_macro::TokenStream;
use quote::quote;
use syn::{Expr, ItemFn, parse_macro_input, parse_quote};

const WITH_VALUES: [&str; 4] = ["machine", "fault", "schedule", "allow"];

#[expect(missing_docs, reason = "`drygpu` documents it")]
#[proc_macro_attribute]
pub fn test(options: TokenStream, item: TokenStream) -> TokenStream {
    let (mut function, mut settings) = (parse_macro_input!(item as ItemFn), Vec::new());
    let parser = syn::meta::parser(|option| {
        let name = &option.path;
        if WITH_VALUES.iter().any(|known| name.is_ident(known)) {
            let value: Expr = option.value()?.parse()?;
            settings.push(quote!(.#name(&#value)));
        } else if name.is_ident("sweep") {
            settings.push(quote!(.sweep()));
        } else {
            return Err(option.error("expected `machine`, `fault`, `schedule`, `allow` or `sweep`"));
        }
        Ok(())
    });
    parse_macro_input!(options with parser);
    if let Some(word) = function.sig.asyncness {
        let hint = "put the attribute that runs this function, such as `#[tokio::test]`, above `#[drygpu::test]`";
        return syn::Error::new(word.span, hint).into_compile_error().into();
    }
    let (output, body) = (&function.sig.output, &function.block);
    function.block = parse_quote!({ ::drygpu::attribute::Test::default() #(#settings)* .run(move || #output #body) });
    let names = || function.attrs.iter().filter_map(|it| it.path().segments.last());
    if !names().any(|it| it.ident == "test" || it.ident == "rstest") {
        function.attrs.insert(0, parse_quote!(#[::core::prelude::v1::test]));
    }
    quote!(#function).into()
}
