openapi: 3.0.3
info: {title: Tea shop, version: 1.10}
servers:
  - url: https://{region}.tea.example/v{version}
    variables:
      region: {default: eu, enum: [us, eu]}
      version: {default: 1.10}
security:
  - token: []
  - key: []
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List the orders
      tags: [sales]
      parameters:
        - {name: country, in: query, schema: {type: string, enum: [NO, DK]}}
        - {name: "ids[]", in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: api_key, in: query, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string}}
    post:
      operationId: createOrder
      summary: Place an order
      description: The customer is charged at once.
      requestBody: &order
        required: true
        content:
          application/xml: {}
          application/json:
            schema: {$ref: "#/components/schemas/Order"}
  /orders/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    put:
      operationId: replaceOrder
      requestBody: *order
    delete:
      summary: Cancel an order
      deprecated: true
  /status:
    get: {operationId: status, security: []}
  /labels:
    post:
      operationId: uploadLabel
      requestBody:
        content: {image/png: {}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    key: {type: apiKey, in: query, name: api_key}
  schemas:
    Record:
      required: [created]
      properties:
        id: {type: string}
        created: {type: string, readOnly: true}
    Order:
      allOf:
        - $ref: "#/components/schemas/Record"
        - type: object
          required: [grams]
          properties:
            grams: {type: number, minimum: 0, exclusiveMinimum: true}
            wrap: {type: string, enum: [gift], nullable: true}
            replaces: {$ref: "#/components/schemas/Order"}
