interactions:
- request: &a
    method: POST
    uri: /v1/chat/completions
    headers: {x-api-key: [dummy-0123]}
  response:
    body:
      string: !!binary H4sIAAAAAAACA42MMQqEQAxF+znF8mtPkFphKz2AiAQniwGZLCbdMHdXuy23e/AeL3MwvSo0g8DosO2mmzhorshyBIMqTjvk8e7qwSWezkrITYS3orWlpZT/ebUOHy3q+3oKu5U79bAvfg5zP43DktIFFpgr8ZwAAAA=
    status: {code: 200}
- request: *a
  response:
    code: 200
    parsed_body:
      choices:
      - {message: {content: Hi}, finish_reason: stop, index: 0}
