apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: stock
spec:
  hosts: [stock]
  http:
    - route:
        - destination: {host: stock}
      retries: {attempts: 2, retryOn: 5xx}
