PUBLIC = ["/forgot-password", "/reset-password"]
