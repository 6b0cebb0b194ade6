def ids(ada):
    return {"device_id": ada.devices.create(browser="a" * 32, label="Firefox").pk}
