"""The bundled data, installed as `gnet_data`. Load them through `gnet.datasets`."""
