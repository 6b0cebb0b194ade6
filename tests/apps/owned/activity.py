ADMIN = ["/admin/audit"]
